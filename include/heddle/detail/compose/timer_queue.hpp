// A pool's timers, and the thread that sleeps until the next is due.
//
// That thread only passes timers on, so that none holds up another: a task to the pool, and a time
// limit, which must not wait for a worker, to a small pool of its own. It ends a timer itself only
// if memory or threads have run out. It is a guest of the pool while it is awake.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>

#include <heddle/detail/base/event_count.hpp>
#include <heddle/detail/compose/timer.hpp>
#include <heddle/detail/compose/timer_wheel.hpp>

namespace heddle::detail {

class timer_queue final : public scheduler, public timer_service {
 public:
  explicit timer_queue(pool& host) : host_(host) {}

  // The executor may have been destroyed on one of its own threads, which joins nothing.
  ~timer_queue() override {
    if (thread_.joinable()) thread_.detach();
  }

  // Gives the pool a queue, unless it has one by now or has terminated.
  static void install(pool& host);

  void add(timer& added, deadline when) noexcept;
  bool is_open() noexcept;
  // The outcome of a timer that a shutdown cancels, if that is more than a plain cancellation.
  std::exception_ptr loss_of(timer_kind role, cancel_reason reason) const noexcept;

  bool finish_cancelling(job& claimed, cancel_reason reason) noexcept override {
    return withdraw(claimed, reason);
  }
  const std::stop_token& stop_token() const noexcept override { return host_.stop_token(); }
  // No thread is a participant of this, so none runs a timer early.
  void run_for_waiter(job& /*claimed*/, participant& /*waiter*/) noexcept override {}
  bool has_free_worker(const participant& /*asker*/) const noexcept override { return false; }

  void close() noexcept override { close_and_pass_on(); }
  void cancel_waiting() noexcept override { cancel_from(stage::closed); }
  void end() noexcept override { cancel_from(stage::ended); }
  void join() noexcept override { thread_starter::join(std::move(thread_)); }

 private:
  // Cancelled timers wake no worker, so this thread trims the heap after a burst of them. That is
  // slow, so it wants this much quiet on either side.
  static constexpr std::chrono::seconds quiet{1};

  enum class stage : unsigned char { open, closed, ended };

  // Under the lock.
  bool may_wait(const timer& which) const noexcept {
    return stage_ < (which.role_ == timer_kind::time_limit ? stage::ended : stage::closed);
  }

  // Under the lock.
  wakeup wake_by(deadline time) noexcept {
    if (time >= wake_at_) return {};
    wake_at_ = time;
    return news_.notify();
  }

  bool withdraw(job& claimed, cancel_reason reason) noexcept;
  void close_and_pass_on() noexcept;
  void cancel_from(stage reached) noexcept;

  void watch() noexcept;
  void pass_on_due() noexcept;
  void pass_on(timer& due, std::unique_lock<std::mutex>& passing) noexcept;
  bool submit_task(timer& due);
  bool submit_expiry(job& due);

  void cancel_entry(timer& unwanted) noexcept;

  pool& host_;
  pool_thread thread_;
  const lost_work::report_flag is_loss_reported_ = std::make_shared<std::atomic<bool>>(false);

  // Held from taking a timer until it is submitted, so that a shutdown cannot come between.
  std::mutex passing_;
  std::shared_ptr<pool> expiry_pool_;  // passing_

  alignas(writer_spacing) spin_lock lock_;  // guards all below
  stage stage_ = stage::open;
  deadline wake_at_ = never;  // no timer is due sooner
  deadline trim_at_ = never;
  std::uint16_t withdrawals_ = 0;  // it wraps each time that some 8 MB have been freed
  event_count news_;
  timer_wheel<timer> wheel_;
};

}  // namespace heddle::detail
