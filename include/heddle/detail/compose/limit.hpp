// What a strand or a limiter shares with its work: so many permits, and the line for them.
//
// A task that finds a permit free takes it and goes to the pool in a *turn*, which is a carrier
// job. The others wait in line. A turn keeps its permit and runs those too, until the line is empty
// or the pool has other work; then a new turn takes the permit to the back of the pool's queue. So
// no permit is free while there is a line, and whoever holds one keeps this alive.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>

#include <heddle/detail/base/intrusive_list.hpp>
#include <heddle/detail/compose/dependent.hpp>
#include <heddle/detail/pool/pool.hpp>
#include <heddle/detail/task/task_chain.hpp>

namespace heddle::detail {

// A coroutine that holds a permit.
struct permit_holder {
  job_ref<> coroutine;
  permit_holder* older = nullptr;
  permit_holder* newer = nullptr;
};

class limit final : public scheduler, public std::enable_shared_from_this<limit> {
 public:
  static std::shared_ptr<limit> make(pool& host, std::size_t permits);

  limit(pool& host, std::size_t permits);
  limit(const limit&) = delete;
  limit& operator=(const limit&) = delete;
  ~limit();

  pool_number origin() const noexcept { return host_->number(); }

  // A job entry is that of a job_in_line. If this throws, the task stays with the caller.
  void add(task& work);

  // These are for a coroutine's permit. The first throws if the pool has been shut down.
  bool try_acquire();
  void release() noexcept;
  void add_holder(permit_holder& holder) noexcept;
  void remove_holder(permit_holder& holder) noexcept;

  // What the jobs in line depend on: the queued turns, and the coroutines that hold permits.
  job* source_at(std::size_t index) const noexcept;

  // For a job that this thread cannot go on without. If the thread's own tasks hold every permit of
  // that limit, which need not exist any more, this fails the job with std::logic_error.
  static void refuse_endless_wait(const limit* home, job& awaited) noexcept;

  bool finish_cancelling(job& claimed, cancel_reason reason) noexcept override {
    return cancel_in_line(claimed, reason);
  }
  const std::stop_token& stop_token() const noexcept override { return host_->stop_token(); }

 private:
  class turn;
  class turn_length;
  struct permit_scope;
  template <class Item>
  class source_list;
  class queued_turns;
  class holders;

  // No thread is a participant of a limit.
  void run_for_waiter(job& /*claimed*/, participant& /*waiter*/) noexcept override {}
  bool has_free_worker(const participant& /*asker*/) const noexcept override { return false; }

  bool cancel_in_line(job& claimed, cancel_reason reason) noexcept;
  bool abandon_if_inherited() noexcept;
  void refuse_after_shutdown();
  bool take_next_or_free_permit(task& next) noexcept;
  void note_cancellation() noexcept;

  // The caller of each holds a permit.
  [[gnu::noinline]] void post_turn(task& first, bool drains);
  void serve(task& next, bool is_for_waiter) noexcept;
  inline bool run(task& work, participant& self) noexcept;
  bool run_job(job& claimed, participant& self) noexcept;
  void drop(task& work, cancel_reason reason) noexcept;
  void fail(task& work, std::exception_ptr error) noexcept;
  void fail_claimed(job& claimed, std::exception_ptr error, job::reference given_up) noexcept;

  const std::shared_ptr<pool> host_;
  const std::size_t permits_;
  std::atomic<bool> has_lost_task_{false};
  std::atomic<bool> is_abandoned_{false};
  std::shared_ptr<limit> abandoned_;  // itself
  job_ref<queued_turns> turns_;
  job_ref<holders> holders_;

  // The line has two parts, so that a turn and the submitters seldom meet.
  alignas(cache_line) spin_lock front_lock_;  // guards both below, and is taken first
  task_chain front_;
  std::size_t cancellations_ = 0;  // since the last sweep

  alignas(cache_line) spin_lock back_lock_;  // guards both below
  task_chain back_;
  std::size_t free_permits_;
};

}  // namespace heddle::detail
