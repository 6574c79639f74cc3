#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include <heddle/detail/compose/timer_queue.hpp>
#include <heddle/detail/pool/guest.hpp>
#include <heddle/detail/pool/pool_on.hpp>
#include <heddle/queues/segmented_queue.hpp>

namespace heddle::detail {

inline void finish_unrun_timer(job& claimed, cancel_reason reason,
                               std::exception_ptr&& loss) noexcept {
  if (!loss) return claimed.finish_unrun(reason, job::entry_reference);
  claimed.detach_tag();
  claimed.finish(std::move(loss), job::entry_reference);
}

// The task that runs a timer which is due. It holds the timer's entry.
class timer_run final : public job, job_group, public in_blocks<timer_run> {
 public:
  timer_run(pool& host, const timer_queue& queue, timer& due) noexcept
      : job(&host, host.number(), this), queue_(queue), timer_(&due) {}

  // For one that could not be submitted.
  void forget_timer() noexcept { timer_ = nullptr; }

  void run(const std::stop_token& pool_stop) override {
    if (!claim_timer()) return;
    const context_scope carried(timer_->self().detach_tag().take_context(), origin());
    timer_->self().run(lasting_token(pool_stop));
    if (timer_->role_ == timer_kind::sleep) end_timer();
  }

  void destroy_callable() noexcept override {
    if (!claim_timer()) return;
    timer_->self().detach_tag();
    timer_->self().destroy_callable();
  }

 private:
  bool claim_timer() noexcept {
    if (timer_ != nullptr && !timer_->self().claim_or_release()) forget_timer();
    return timer_ != nullptr;
  }

  job& seal_timer() noexcept {
    timer_->seal();
    return std::exchange(timer_, nullptr)->self();
  }

  void end_timer() noexcept { seal_timer().finish(take_error(), entry_reference); }

  void member_ran(job& /*self*/, bool /*succeeded*/) noexcept override {
    if (timer_ != nullptr) end_timer();
  }

  void member_dropped(job& /*self*/, cancel_reason reason) noexcept override {
    if (timer_ == nullptr) return;
    std::exception_ptr loss =
        reason == cancel_reason::handed_back ? queue_.loss_of(timer_->role_, reason) : nullptr;
    finish_unrun_timer(seal_timer(), reason, std::move(loss));
  }

  const timer_queue& queue_;
  timer* timer_;
};

HEDDLE_CORE scheduler& timers_of(pool& host, timer_kind kind) {
  const run_state last = kind == timer_kind::time_limit ? run_state::stop : run_state::running;
  while (host.word.state() <= last) {
    if (timer_service* const known = host.timers.get()) return static_cast<timer_queue&>(*known);
    timer_queue::install(host);
  }
  host.counts.count_rejected();
  throw rejected_error(reject_reason::shut_down);
}

HEDDLE_CORE void timer::set(scheduler& queue, deadline when) noexcept {
  static_cast<timer_queue&>(queue).add(*this, when);
}

HEDDLE_CORE void timer_queue::install(pool& host) {
  auto made = std::make_unique<timer_queue>(host);
  if (const std::exception_ptr error = exception_of([&] {
        made->thread_ = host.threads.start(
            [&queue = *made, keep_alive = host.shared_from_this()] { queue.watch(); },
            thread_starter::purpose::timers);
      })) {
    host.counts.count_rejected();
    throw rejected_error(reject_reason::no_thread, describe(error));
  }
  pool_lock lock(host.mutex);
  if (host.timers.get() == nullptr && host.word.state() < run_state::tidying) {
    if (host.timers.is_closed(lock) || host.word.state() != run_state::running) {
      made->cancel_waiting();  // it has no timer yet
    }
    return host.timers.install(lock, std::move(made));
  }
  lock.unlock();
  made->end();
  made->join();
}

HEDDLE_CORE void timer_queue::add(timer& added, deadline when) noexcept {
  wakeup pending;
  std::unique_lock lock(lock_);
  // A canceller claims the job before it takes the lock.
  if (may_wait(added) && added.self().is_queued()) [[likely]] {
    added.due = when;
    added.is_waiting_ = true;
    wheel_.add(added);
    pending = wake_by(when);
    return;
  }
  const bool has_ended = stage_ == stage::ended;
  lock.unlock();
  if (has_ended || !added.self().is_queued() || !has_passed(when)) return cancel_entry(added);
  const guest visitor(host_.shared_from_this());
  std::unique_lock passing(passing_);
  pass_on(added, passing);
}

HEDDLE_CORE bool timer_queue::is_open() noexcept {
  if (host_.is_inherited()) return false;
  const std::lock_guard lock(lock_);
  return stage_ == stage::open;
}

// Unless the timer is still here, its entry's holder keeps the pool alive until `hold`.
HEDDLE_CORE bool timer_queue::withdraw(job& claimed, cancel_reason reason) noexcept {
  auto& unwanted = static_cast<timer&>(*claimed.as_dependent());
  job::reference given_up = job::no_reference;
  // In a forked child, the lock may belong to a thread that is gone.
  const bool is_inherited = host_.is_inherited();
  if (!is_inherited) {
    const std::lock_guard lock(lock_);
    if (std::exchange(unwanted.is_waiting_, false)) {
      wheel_.remove(unwanted);
      given_up = job::entry_reference;
      if (++withdrawals_ == 0) wake_by(trim_at_ = clock::now() + quiet);
    }
  }
  claimed.hold();
  claimed.destroy_callable();
  if (const job_ref<> run = is_inherited ? nullptr : unwanted.seal()) run->cancel(reason);
  claimed.finish_unrun(reason, given_up);
  return true;
}

HEDDLE_CORE std::exception_ptr timer_queue::loss_of(timer_kind role,
                                                    cancel_reason reason) const noexcept {
  if (role != timer_kind::task && role != timer_kind::sleep) return nullptr;
  return lost_work::make(reason, "heddle: the pool was shut down before a timer had run",
                         is_loss_reported_);
}

// If the timer is still queued, the cause is a shutdown.
HEDDLE_CORE void timer_queue::cancel_entry(timer& unwanted) noexcept {
  job& state = unwanted.self();
  if (!state.claim_or_release()) return;
  std::exception_ptr loss = loss_of(unwanted.role_, cancel_reason::cancelled);
  state.destroy_callable();
  unwanted.seal();
  finish_unrun_timer(state, cancel_reason::cancelled, std::move(loss));
}

HEDDLE_CORE void timer_queue::close_and_pass_on() noexcept {
  {
    const std::lock_guard lock(lock_);
    stage_ = std::max(stage_, stage::closed);
  }
  pass_on_due();
}

HEDDLE_CORE void timer_queue::cancel_from(stage reached) noexcept {
  std::unique_lock lock(lock_);
  stage_ = std::max(stage_, reached);
  const intrusive_list<timer> doomed = wheel_.take_if([this](timer& each) {
    each.is_waiting_ = may_wait(each);
    each.is_doomed_.store(!each.is_waiting_, std::memory_order_relaxed);
    return !each.is_waiting_;
  });
  if (reached == stage::ended) news_.notify();
  lock.unlock();
  for (timer* each = doomed.oldest(); each != nullptr;) {
    cancel_entry(*std::exchange(each, each->newer));
  }
}

// It keeps a wake-up whose timer has gone. Otherwise each of a series of timers that are soon
// cancelled would have to wake it.
HEDDLE_CORE void timer_queue::watch() noexcept {
  os::name_this_thread("timer", host_.number(), host_.number());
  for (;;) {
    const deadline now = clock::now();
    std::unique_lock lock(lock_);
    if (stage_ == stage::ended) break;
    if (trim_at_ <= now) {
      trim_at_ = never;
      const bool has_time = wheel_.earliest() >= now + quiet;
      lock.unlock();
      if (has_time) trim_heap();
      continue;
    }
    if (wake_at_ <= now) wake_at_ = std::min(wheel_.earliest(), trim_at_);
    if (const deadline limit = wake_at_; limit > now) {
      const event_count::ticket ticket = news_.prepare_wait();
      lock.unlock();
      os::want_punctual_wakeups(true);
      news_.wait(ticket, limit);
      os::want_punctual_wakeups(false);  // the workers that it starts would inherit that
      continue;
    }
    lock.unlock();
    pool_lock whole(host_.mutex);
    const guest visitor(host_.shared_from_this());
    whole.unlock();
    pass_on_due();
  }
  std::unique_lock passing(passing_);
  const std::shared_ptr<pool> helpers = std::move(expiry_pool_);
  passing.unlock();
  if (helpers) helpers->life.close_down();
}

HEDDLE_CORE void timer_queue::pass_on_due() noexcept {
  for (const deadline now = clock::now();;) {
    std::unique_lock passing(passing_);
    std::unique_lock lock(lock_);
    timer* const due = wheel_.take_due(now);
    if (due == nullptr) return;
    due->is_waiting_ = false;
    lock.unlock();
    pass_on(*due, passing);
  }
}

// Releases the lock, before any user code.
HEDDLE_CORE void timer_queue::pass_on(timer& due, std::unique_lock<std::mutex>& passing) noexcept {
  job& state = due.self();
  const bool is_limit = due.role_ == timer_kind::time_limit;
  const job_ref<> keeps_timer = share_of(state);
  bool is_submitted = false;
  std::exception_ptr error =
      exception_of([&] { is_submitted = is_limit ? submit_expiry(state) : submit_task(due); });
  passing.unlock();
  if (is_submitted) return;
  if (is_limit) return loose_job{state}({});
  if (host_.word.state() != run_state::running) return cancel_entry(due);
  if (!state.claim_or_release()) return;
  if (!error) error = exception_of([] { throw rejected_error(reject_reason::no_thread); });
  state.detach_tag();
  state.destroy_callable();
  due.seal();
  state.finish(std::move(error), job::entry_reference);
}

// The pool has accepted the timer, so neither its policy nor its bound applies.
HEDDLE_CORE bool timer_queue::submit_task(timer& due) {
  job_ref<timer_run> run(new timer_run(host_, *this, due));
  task entry(job_entry(*run), due.urgency_);
  const scope_exit keep_timer([&] {
    if (entry) run->forget_timer();
  });
  if (!try_push_quickly(host_, entry) && !host_.admission.submit_internal(entry, false)) {
    return false;
  }
  // Not sooner: nobody may run a task whose submission can still fail.
  due.follow(std::move(run), dependent::condition::only_if_queued);
  return true;
}

HEDDLE_CORE bool timer_queue::submit_expiry(job& due) {
  if (!expiry_pool_) {
    options settings{.core_workers = 0, .max_workers = 8, .keep_alive = std::chrono::seconds(10)};
    options inherited;
    host_.threads.copy_into(inherited);
    settings.name = "timeout";
    settings.stack_size = inherited.stack_size;
    expiry_pool_ = pool_on<default_segment_chain<task>>::make(std::move(settings));
  }
  task expiry([&due, host = host_.shared_from_this()] {
    pool_lock lock(host->mutex);
    const guest visitor(host);
    lock.unlock();
    loose_job{due}({});
  });
  return expiry_pool_->admission.submit_internal(expiry, false);
}

}  // namespace heddle::detail
