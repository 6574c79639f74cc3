#pragma once

#include <bit>
#include <mutex>
#include <stdexcept>
#include <utility>

#include <heddle/detail/compose/impl/limit_sources.hpp>
#include <heddle/detail/compose/job_in_line.hpp>
#include <heddle/detail/pool/guest.hpp>
#include <heddle/detail/pool/quick_push.hpp>

namespace heddle::detail {

// Tells a turn when it has had its share of the worker. It reads the clock ever more rarely.
class limit::turn_length {
 public:
  bool is_long_after_task() noexcept {
    constexpr std::size_t many_tasks = 256;
    constexpr std::chrono::microseconds long_time{100};
    ++tasks_;
    if (tasks_ % 64 != 0 && !std::has_single_bit(tasks_)) return false;
    if (tasks_ >= many_tasks) return true;
    const deadline now = clock::now();
    if (tasks_ == 1) start_ = now;
    return now - start_ > long_time;
  }

 private:
  std::size_t tasks_ = 0;
  deadline start_;
};

// This thread runs the tasks of a turn.
struct limit::permit_scope : thread_scope<permit_scope, scope_kind::permit> {
  explicit permit_scope(limit& served) noexcept : home(served) {}

  limit& home;
  bool has_permit = true;
};

HEDDLE_CORE std::shared_ptr<limit> limit::make(pool& host, std::size_t permits) {
  return std::make_shared<limit>(host, permits);
}

HEDDLE_CORE limit::limit(pool& host, std::size_t permits)
    : host_(host.shared_from_this()), permits_(permits), free_permits_(permits) {
  auto turns = std::make_unique<queued_turns>();
  holders_.reset(new holders);
  turns_.reset(turns.release());
}

HEDDLE_CORE limit::~limit() {
  turns_->end();
  holders_->end();
}

HEDDLE_CORE job* limit::source_at(std::size_t index) const noexcept {
  if (index == 0) return turns_.get();
  return index == 1 ? holders_.get() : nullptr;
}

// In a forked child the locks may belong to threads that are gone, and the line is the parent's. So
// it is left as it is, and this is never destroyed.
HEDDLE_CORE bool limit::abandon_if_inherited() noexcept {
  if (!host_->is_inherited()) return false;
  if (!is_abandoned_.exchange(true, std::memory_order_relaxed)) abandoned_ = shared_from_this();
  return true;
}

HEDDLE_CORE void limit::add_holder(permit_holder& holder) noexcept {
  if (!abandon_if_inherited()) holders_->add(holder);
}

HEDDLE_CORE void limit::remove_holder(permit_holder& holder) noexcept {
  if (!abandon_if_inherited()) holders_->remove(holder);
}

HEDDLE_CORE void limit::refuse_after_shutdown() {
  if (host_->word.state() == run_state::running) return;
  host_->counts.count_rejected();
  throw rejected_error(reject_reason::shut_down);
}

HEDDLE_CORE void limit::add(task& work) {
  if (host_->word.state() != run_state::running) refuse_after_shutdown();
  if (host_->observer.tags_tasks()) host_->observer.tag(work);
  {
    const std::lock_guard lock(back_lock_);
    if (free_permits_ == 0) return back_.push(work);
    --free_permits_;
  }
  const std::shared_ptr<limit> keep_alive = shared_from_this();  // the task may end its strand
  try {
    post_turn(work, false);
  } catch (...) {
    host_->counts.count_rejected();
    release();
    throw;
  }
}

HEDDLE_CORE bool limit::try_acquire() {
  refuse_after_shutdown();
  const std::lock_guard lock(back_lock_);
  if (free_permits_ == 0) return false;
  --free_permits_;
  return true;
}

HEDDLE_CORE void limit::release() noexcept {
  for (task next; take_next_or_free_permit(next);) {
    std::exception_ptr error;
    if (host_->word.state() != run_state::stop) {
      error = exception_of([&] { post_turn(next, true); });
      if (!error) return;
    }
    const guest visitor(host_);
    if (!error || host_->word.state() == run_state::stop) {
      drop(next, cancel_reason::handed_back);
    } else {
      fail(next, std::move(error));
    }
  }
}

HEDDLE_CORE bool limit::take_next_or_free_permit(task& next) noexcept {
  if (abandon_if_inherited()) return false;
  const std::lock_guard front(front_lock_);
  if (front_.empty()) {
    const std::lock_guard back(back_lock_);
    if (back_.empty()) {
      ++free_permits_;
      return false;
    }
    front_.swap(back_);
  }
  front_.pop_into(next);
  return true;
}

// The task has been accepted, so the turn heeds neither the pool's bound nor its policy. If this
// throws, the caller still has the task and the permit.
HEDDLE_CORE void limit::post_turn(task& first, bool drains) {
  const job_ref<turn> posted(new turn(*this));
  task entry{job_entry(*posted)};
  posted->first = std::move(first);
  try {
    if (!try_push_quickly(*host_, entry) && !host_->admission.submit_internal(entry, drains)) {
      const bool is_running = host_->word.state() == run_state::running;
      throw rejected_error(is_running ? reject_reason::no_thread : reject_reason::shut_down);
    }
  } catch (...) {
    first = std::move(posted->first);
    posted->home.reset();
    throw;
  }
  // Not sooner: nobody may run a task whose submission can still fail.
  turns_->add_if_queued(*posted);
}

// A waiter must get back to see whether its own task has run. A turn that cannot post another
// carries on.
HEDDLE_CORE void limit::serve(task& next, bool is_for_waiter) noexcept {
  pool& host = *host_;
  participant& self = *pool_scope::find(&host);
  const thread_context& context = this_context();
  turn_length length;
  for (permit_scope held(*this); host.word.state() < run_state::stop;) {
    if (!run(next, self) || !take_next_or_free_permit(next)) return;
    const bool gives_way = is_for_waiter || context.exit_is_suspended ||
                           host.workers.is_recalled() ||
                           (length.is_long_after_task() && host.idle.sees_work());
    if (gives_way && !exception_of([&] { post_turn(next, true); })) return;
  }
  drop(next, cancel_reason::handed_back);
  release();
}

// These two return whether the caller still has the permit.
inline bool limit::run(task& work, participant& self) noexcept {
  if (job* const state = job_entry::unwrap(work)) {
    return !state->claim_or_release() || run_job(*state, self);
  }
  self.begun.add();
  host_->runner.run(work, self);
  return true;
}

// What the task's end sets off, a continuation or an awaiting coroutine, is no part of the task. It
// may take long or wait for this limit, so the permit moves on before it.
HEDDLE_CORE bool limit::run_job(job& claimed, participant& self) noexcept {
  const place_in_line& place = place_in_line::leave(claimed);
  bool& has_permit = permit_scope::innermost()->has_permit;
  has_permit = !place.keeps_permit;
  const auto give_way = [&] {
    if (std::exchange(has_permit, false)) release();
  };
  self.begun.add();
  std::exception_ptr error = host_->runner.run_body(claimed, self, [&] {
    listener* const coroutine = place.coroutine;
    if (coroutine == nullptr) return claimed.run(stop_token());
    claimed.unlisten();
    trampoline::run_step(coroutine->product(), [&] { coroutine->proceed(); }, give_way);
  });
  trampoline::run_step(
      &claimed, [&] { claimed.finish(std::move(error), job::entry_reference); }, give_way);
  return has_permit;
}

HEDDLE_CORE void limit::drop(task& work, cancel_reason reason) noexcept {
  job* const state = job_entry::unwrap(work);
  if (state == nullptr) {
    host_->runner.drop(work, reason);
    if (has_lost_task_.exchange(true, std::memory_order_relaxed)) return;
    return report_loss(origin(), reason,
                       "heddle: shutdown_now destroyed tasks of a strand or limiter");
  }
  if (!state->claim_or_release()) return;
  place_in_line::leave(*state);
  host_->runner.drop_claimed(*state, reason, job::entry_reference);
}

HEDDLE_CORE void limit::fail(task& work, std::exception_ptr error) noexcept {
  if (job* const state = job_entry::unwrap(work)) {
    if (state->claim_or_release()) fail_claimed(*state, std::move(error), job::entry_reference);
    return;
  }
  host_->counts.count_rejected();
  work.reset();
  report_unseen(origin(), error);
}

HEDDLE_CORE void limit::fail_claimed(job& claimed, std::exception_ptr error,
                                     job::reference given_up) noexcept {
  host_->counts.count_rejected();
  place_in_line::leave(claimed);
  claimed.detach_tag();
  claimed.destroy_callable();
  claimed.finish(std::move(error), given_up);
}

// The job fails, and not the wait: it may refer to the waiter's stack, and a destructor may wait.
HEDDLE_CORE void limit::refuse_endless_wait(const limit* home, job& awaited) noexcept {
  std::size_t held = 0;
  permit_scope* const last = permit_scope::find_if([&](const permit_scope& each) {
    return &each.home == home && each.has_permit && ++held == each.home.permits_;
  });
  if (last == nullptr || !awaited.claim()) return;
  last->home.note_cancellation();
  std::exception_ptr error = exception_of([] {
    throw std::logic_error("heddle: a task would wait for ever for its own strand or limiter");
  });
  last->home.fail_claimed(awaited, std::move(error), job::no_reference);
}

HEDDLE_CORE bool limit::cancel_in_line(job& claimed, cancel_reason reason) noexcept {
  const std::shared_ptr<limit> keep_alive = shared_from_this();
  const guest visitor(host_);
  place_in_line::leave(claimed);
  claimed.hold();
  note_cancellation();
  host_->runner.drop_claimed(claimed, reason, job::no_reference);
  return true;
}

// A cancelled job leaves a dead entry. A sweep takes constant time for each.
HEDDLE_CORE void limit::note_cancellation() noexcept {
  if (abandon_if_inherited()) return;
  const std::lock_guard front(front_lock_);
  const std::lock_guard back(back_lock_);
  if (2 * ++cancellations_ < front_.size() + back_.size()) return;
  cancellations_ = 0;
  const auto release_if_dead = [](task& entry) {
    job* const state = job_entry::peek(entry);
    if (state != nullptr && !state->is_queued()) job_entry::unwrap(entry)->claim_or_release();
  };
  front_.sweep(release_if_dead);
  back_.sweep(release_if_dead);
}

// Once the job is out, the awaiter may be gone.
HEDDLE_CORE bool limit_awaiter::join_line() {
  dependent* const owner = owner_;
  if (owner != nullptr && owner->is_cancelled()) throw cancelled_error(cancel_reason::cancelled);
  if (goal_ == goal::permit && home_->try_acquire()) return false;

  auto never_called = [] {};
  auto* const place = new job_in_line<decltype(never_called)>(*home_, never_called);
  job_ref<> state(place);
  place->coroutine = this;
  place->keeps_permit = goal_ == goal::permit;
  state->listen(*this);  // in case it ends without a turn
  place_ = share_of(state.get());
  const job_ref<> keeps_owner = share_of(owner != nullptr ? &owner->self() : nullptr);
  task entry{job_entry(*state)};
  try {
    home_->add(entry);
  } catch (...) {
    state->unlisten();
    throw;
  }
  if (owner != nullptr) owner->follow(std::move(state), dependent::condition::only_if_queued);
  return true;
}

}  // namespace heddle::detail
