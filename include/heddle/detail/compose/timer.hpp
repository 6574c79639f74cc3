// A timer is a job that waits in its pool's timer queue. When it is due, a task of the pool becomes
// its source and runs it, so a waiting worker can help. It is queued, and can be cancelled, until
// its callable starts. Whoever takes it from the queue takes the entry's reference with it.
#pragma once

#include <atomic>
#include <chrono>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <heddle/detail/compose/dependent.hpp>
#include <heddle/detail/pool/pool.hpp>

namespace heddle::detail {

class timer_queue;

enum class timer_kind : unsigned char {
  task,
  repetition,  // a shutdown is its usual end, and no loss
  sleep,       // it ends inside the pool's task, so that the coroutine resumes there
  time_limit,  // it needs no worker, and lasts until the pool terminates
};

// The pool's timer queue, which this may have to start. Throws rejected_error.
scheduler& timers_of(pool& host, timer_kind kind);

// The time to set a timer for. Unlike `at_once`, it keeps its place among other timers.
inline deadline due_after(timeout span) noexcept {
  const deadline now = clock::now();
  return span.count() <= 0 ? now : deadline_after(span, now);
}

template <class Clock, class Duration>
deadline due_at(std::chrono::time_point<Clock, Duration> time) {
  if constexpr (std::is_same_v<Clock, clock>) {
    return deadline_after(time.time_since_epoch(), deadline{});
  } else {
    return due_after(time_until(time));
  }
}

class timer : public dependent {
 public:
  // Once, on the queue that it was built with. It may have been cancelled already.
  void set(scheduler& queue, deadline when) noexcept;

  bool cancel_for_future() noexcept final { return self().cancel(cancel_reason::cancelled); }

  // The waiter may be what a shutdown has set off by cancelling an earlier timer.
  void help_directly(bool /*is_racing*/) noexcept final {
    if (is_doomed_.load(std::memory_order_relaxed)) cancel_for_future();
  }

  // The queue's lock guards these.
  deadline due;
  timer* older = nullptr;
  timer* newer = nullptr;

 protected:
  timer(timer_kind role, priority urgency) noexcept : urgency_(urgency), role_(role) {}

 private:
  friend class timer_queue;
  friend class timer_run;

  const priority urgency_;
  const timer_kind role_;
  bool is_waiting_ = false;  // the queue's lock
  std::atomic<bool> is_doomed_{false};
};

template <class F>
class timer_job final : public callable_job<F>, public timer, public in_blocks<timer_job<F>> {
 public:
  template <class Source>
  timer_job(scheduler& queue, pool_number origin, timer_kind role, priority urgency,
            Source&& callable)
      : callable_job<F>(queue, origin, nullptr, std::forward<Source>(callable)),
        timer(role, urgency) {}

  dependent* as_dependent() noexcept override { return this; }
  job& self() noexcept override { return *this; }
};

}  // namespace heddle::detail
