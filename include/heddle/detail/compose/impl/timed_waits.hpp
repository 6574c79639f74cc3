// The timers of `sleep_for` and `within`.
#pragma once

#include <memory>
#include <utility>

#include <heddle/detail/compose/relay.hpp>
#include <heddle/detail/compose/sleep_awaiter.hpp>
#include <heddle/detail/compose/timer_queue.hpp>

namespace heddle::detail {

struct wake_up {
  void operator()() const noexcept {}
};

HEDDLE_CORE bool sleep_awaiter::begin() {
  const deadline when = due_after(span_);
  auto& timers = static_cast<timer_queue&>(timers_of(*host_, timer_kind::sleep));
  // Resuming inside `set` would grow the stack of a coroutine that keeps trying.
  if (!timers.is_open() && !has_passed(when)) {
    if (owner_ != nullptr && owner_->is_cancelled())
      throw cancelled_error(cancel_reason::cancelled);
    std::rethrow_exception(timers.loss_of(timer_kind::sleep, cancel_reason::cancelled));
  }
  auto& alarm =
      *new timer_job<wake_up>(timers, host_->number(), timer_kind::sleep, urgency_, wake_up{});
  alarm_.reset(&alarm);
  // Once it listens, a canceller may resume the coroutine, and that may destroy the executor.
  const std::shared_ptr<pool> keep_alive = host_->shared_from_this();
  if (owner_ != nullptr) owner_->follow(share_of(alarm.self()), dependent::condition::always);
  const bool suspends = alarm.listen(*this);
  alarm.set(timers, when);
  return suspends;
}

// A future never goes on without its time limit, so one that is dropped unrun cancels it.
class expiry {
 public:
  explicit expiry(dependent& limited) noexcept : limited_(share_of(limited.self())) {}
  expiry(expiry&&) noexcept = default;

  ~expiry() {
    if (limited_) limited_->as_dependent()->expire(cancel_reason::cancelled);
  }

  void operator()() const noexcept { limited_->as_dependent()->expire(cancel_reason::timed_out); }

 private:
  job_ref<> limited_;
};

HEDDLE_CORE timer& new_time_limit(scheduler& timers, dependent& limited) {
  return *new timer_job<expiry>(timers, limited.self().origin(), timer_kind::time_limit, priority{},
                                expiry(limited));
}

}  // namespace heddle::detail
