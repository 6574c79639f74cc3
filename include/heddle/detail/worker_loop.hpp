// What a busy worker does for each task. It is compiled for each backend.
#pragma once

#include <exception>
#include <optional>
#include <utility>

#include <heddle/detail/job_entry.hpp>
#include <heddle/detail/pool.hpp>
#include <heddle/detail/spin.hpp>

namespace heddle::detail {

template <class Queue, class Consumer>
[[gnu::flatten]] void pool::work(worker& self, const Queue& queue, Consumer& source) noexcept {
  straggler_backoff backoff;
  self.is_searcher = !self.delivery;
  do {
    if (self.expects_delivery) run_delivery(self);
    for (;;) {
      if (is_recalled()) [[unlikely]] {
        lock_type lock(mutex_);
        if (try_leave(lock, self, never)) return;
      }
      std::optional<task> next = source.try_pop();
      if (!next) [[unlikely]] {
        break;
      }
      self.place.begun.add();
      blocked_.notify_one(mutex_);
      if (self.is_searcher) [[unlikely]] {
        end_search(self);
      }
      run(*next, self.place);
    }
    // The queue's size promised a task that could not be popped: its push may be stalled.
    if (self.is_searcher && queue.size() != 0) {
      backoff.pause();
    } else {
      backoff = {};
    }
  } while (await_work(self) == next_step::take_tasks);
}

inline bool pool::is_recalled() const noexcept {
  const auto [state, workers] = word_.load();
  return (state >= run_state::stop) | (workers > max_.load(std::memory_order_relaxed));
}

template <class Hook, class... Arguments>
[[gnu::noinline]] void pool::call_hook(const Hook& hook, const Arguments&... arguments) noexcept {
  if (!hook) return;
  if (const auto error = exception_of([&] { hook(arguments...); })) {
    hook_errors_.fetch_add(1, std::memory_order_relaxed);
    report(error);
  }
}

template <class Body>
std::exception_ptr pool::run_body(seat& place, Body body) noexcept {
  const bool hooked = has_task_hooks_ && place.is_worker;
  if (hooked) [[unlikely]] {
    call_hook(options_.before_task);
  }
  std::exception_ptr error = exception_of(body);
  (error ? place.failed : place.completed).add();
  if (hooked) [[unlikely]] {
    call_hook(options_.after_task, error);
  }
  return error;
}

// The seat has counted the task as begun.
inline void pool::run(task& work, seat& place) noexcept {
  if (job* state = job_entry::unwrap(work)) {
    if (claim_entry(*state)) {
      run_claimed(*state, place, job::entry_reference);
    } else {
      place.begun.subtract();
    }
  } else if (const auto error = run_body(place, [&] { work(stop_token_); })) [[unlikely]] {
    report(error);
  }
}

inline void pool::run_claimed(job& claimed, seat& place, std::uint32_t reference) noexcept {
  claimed.finish(run_body(place, [&] { claimed.run(stop_token_); }), reference);
}

// If another thread has the job, this disposes of the entry.
inline bool pool::claim_entry(job& entry) noexcept {
  if (entry.claim()) return true;
  dead_entries_.fetch_sub(1, std::memory_order_relaxed);
  entry.release(job::entry_reference);
  return false;
}

}  // namespace heddle::detail
