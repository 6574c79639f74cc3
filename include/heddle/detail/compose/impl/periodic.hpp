#pragma once

#include <stdexcept>
#include <utility>

#include <heddle/detail/compose/periodic.hpp>
#include <heddle/detail/compose/timer_queue.hpp>

namespace heddle::detail {

struct periodic::one_run {
  void operator()() const {
    context_scope carried(std::move(whole->context_), whole->origin());
    const scope_exit keep([&] { whole->context_ = carried.end(); });
    whole->returned_ = whole->call(whole->token_);
  }

  periodic* whole;
};

inline timeout checked_period(timeout period) {
  if (period.count() <= 0) throw std::invalid_argument("heddle: the period is not above zero");
  return period;
}

HEDDLE_CORE periodic::periodic(pool& host, timeout period, const repetition& rules)
    : host_(host.shared_from_this()),
      period_(checked_period(period)),
      has_fixed_delay_(rules.fixed_delay),
      urgency_(rules.urgency),
      due_(due_after(rules.first_after.value_or(period))),
      timers_(timers_of(host, timer_kind::repetition)),
      stop_(std::stop_source(), host.stop_token()) {
  start_held();
  set_origin(host.number());
}

// True if that came between two runs.
HEDDLE_CORE bool periodic::cancel_runs() noexcept {
  const job_ref<> keeps_job = share_of(self());  // the callable may own the caller's future
  const job_ref<> next = current_source();
  const bool was_waiting = next && next->is_owned_by(timers_) && cancel_for_future_of(*next);
  cancel_with_sources();
  return was_waiting;
}

// False if it is done already.
HEDDLE_CORE bool periodic::await(job_ref<> next) noexcept {
  awaited_ = std::move(next);
  follow(share_of(awaited_.get()), condition::always);
  return awaited_->listen(*this);
}

HEDDLE_CORE void periodic::set_timer() noexcept {
  timer_job<one_run>* next = nullptr;
  std::exception_ptr error = exception_of([&] {
    if (!static_cast<timer_queue&>(timers_).is_open()) return;
    constexpr timer_kind role = timer_kind::repetition;
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): `exception_of` handles it
    next = new timer_job<one_run>(timers_, origin(), role, urgency_, one_run{this});
  });
  if (next == nullptr) {
    seal();
    destroy_callable();
    if (error) return finish(std::move(error), entry_reference);
    return finish_unrun(cancel_reason::cancelled, entry_reference);
  }
  // A canceller may end this job as soon as it listens.
  const std::shared_ptr<pool> keep_alive = host_;
  scheduler& timers = timers_;
  const deadline when = due_;
  const bool is_awaited = await(job_ref<>(next));
  next->set(timers, when);
  if (!is_awaited) after_run();
}

HEDDLE_CORE void periodic::after_run() noexcept {
  if (returned_ && await(std::move(returned_))) return;
  const job_ref<> ended = std::move(awaited_);
  if (ended->has_failed() && ended->why_unrun() != cancel_reason::evicted) {
    seal();
    destroy_callable();
    return finish_as(*ended, entry_reference);
  }
  const deadline now = clock::now();
  const std::chrono::nanoseconds period = period_;
  due_ = deadline_after(has_fixed_delay_ ? period : period - (now - due_) % period, now);
  set_timer();
}

}  // namespace heddle::detail
