#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>

#include <heddle/detail/typed_job.hpp>
#include <heddle/timeout.hpp>

namespace heddle {

// The outcome of a submitted task. It may outlive its pool, and dropping it neither waits nor
// cancels. Any threads may wait for it or cancel it at the same time as one calls `get`.
template <class Result>
class future {
 public:
  using value_type = Result;

  future() = default;
  explicit future(detail::job_with_result<Result>& state) noexcept : job_(&state) {}

  // False if default-constructed or moved from; every other call then throws std::logic_error.
  bool valid() const noexcept { return job_ != nullptr; }

  // Waits, then moves the result out, or throws the task's exception or cancelled_error. Once only.
  Result get() {
    wait();
    return job_->take();
  }

  // Once true, the callable has been destroyed and the task's writes are visible.
  bool ready() const { return state().is_done(); }

  // On a worker of the task's pool, this runs the task if it is still queued.
  void wait() const {
    if (ready()) return;
    job_->help();
    job_->wait_until(detail::never);
  }

  // These return whether the future is ready, and never run the task.
  bool wait_for(timeout span) const {
    return ready() || job_->wait_until(detail::deadline_after(span));
  }

  template <class Clock, class Duration>
  bool wait_until(std::chrono::time_point<Clock, Duration> end) const {
    using wide = std::chrono::duration<long double, std::nano>;  // no time point overflows it
    for (;;) {
      const timeout left = wide(end.time_since_epoch()) - wide(Clock::now().time_since_epoch());
      if (wait_for(left)) return true;
      if (left.count() <= 0) return false;
    }
  }

  // True if the task had not started: it is destroyed and never will. On a running task this
  // requests stop, and the future completes when the task returns.
  bool cancel() const { return state().cancel(cancel_reason::cancelled); }

 private:
  struct releaser {
    void operator()(detail::job* state) const noexcept {
      state->release(detail::job::future_reference);
    }
  };

  detail::job& state() const {
    if (!valid()) throw std::logic_error("heddle: the future has no task");
    return *job_;
  }

  std::unique_ptr<detail::job_with_result<Result>, releaser> job_;
};

}  // namespace heddle
