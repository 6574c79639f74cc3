// A worker is busy, a searcher (idle, but awake or woken) or a sleeper. No task stays queued while
// one sleeps, because every step below is seq_cst:
//
//   P  After a push, a submitter wakes a sleeper unless there is a searcher.
//   S1 A searcher that has popped a task stops being one, and then does as in P if tasks remain.
//   S2 A searcher that gives up stops being one, enlists as a sleeper, and then looks at the queue
//      once more.
//
// If P sees no sleeper, a later S2 sees the push. If P sees a searcher, that one's S1 or S2 comes
// later and sees the push. Busy workers are never relied on, since a task may block.
#pragma once

#include <optional>
#include <utility>

#include <heddle/detail/fates.hpp>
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
      if (!next) break;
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

inline void pool::set_searcher(worker& self, bool searching) noexcept {
  if (std::exchange(self.is_searcher, searching) == searching) return;
  if (searching) {
    // audit: seq_cst like the decrements, so P reads a count with one history
    searchers_.fetch_add(1);
  } else {
    searchers_.fetch_sub(1);
  }
}

// S1. Submitters took this worker for idle until now, so they may have neither woken nor started
// another.
[[gnu::noinline]] inline void pool::end_search(worker& self) noexcept {
  set_searcher(self, false);
  if (needs_searcher() && queue_size() != 0) wake_searcher();
  if (is_understaffed() && queue_size() != 0) replenish();
}

[[gnu::noinline]] inline void pool::run_delivery(worker& self) noexcept {
  self.delivered.wait();
  self.delivered.lower();
  self.expects_delivery = false;
  if (self.delivery) run(self.delivery, self.place);
}

inline bool pool::is_recalled() const noexcept {
  const auto [state, workers] = word_.load();
  return state >= run_state::stop || workers > max_.load(std::memory_order_relaxed);
}

// A worker that is to take tasks is a searcher, unless it has been handed one.
[[gnu::noinline]] inline pool::next_step pool::await_work(worker& self) noexcept {
  const deadline idle_since = clock::now();
  // A pool is idle only when its workers sleep, and a hand-off finds only sleepers.
  const auto should_look = [this] {
    return queue_size() != 0 || idle_waiters_.anyone() || word_.state() != run_state::running;
  };
  for (set_searcher(self, true);;) {
    if (capacity_ != 0 && self.spin.spin(should_look) && queue_size() != 0) {
      return next_step::take_tasks;
    }

    lock_type lock(mutex_);
    if (try_leave(lock, self, idle_since)) return next_step::leave;
    set_searcher(self, false);
    sleepers_.enlist(self);  // S2
    // After a shutdown nobody would wake it, and another worker may just have taken the last task.
    if (queue_size() != 0 || word_.state() != run_state::running) {
      sleepers_.withdraw(self);
      set_searcher(self, true);
      return next_step::take_tasks;
    }
    if (capacity_ == 0) blocked_.wake_oldest();
    settle(lock);
    const deadline limit = expiry(idle_since);
    lock.unlock();

    const auto is_woken = [&self] { return self.woken.is_raised(); };
    if (capacity_ != 0 || !self.spin.spin(is_woken, limit)) {
      if (!self.woken.wait(limit)) {
        lock.lock();
        if (sleepers_.withdraw(self)) searchers_.fetch_add(1);  // audit: as in `set_searcher`
      }
      self.spin.woke();
    }
    if (self.expects_delivery) return next_step::take_tasks;
    self.is_searcher = true;  // and counted as one by whoever ended its sleep
  }
}

inline bool pool::needs_searcher() const noexcept {
  return sleepers_.anyone() && searchers_.load() == 0;
}

inline void pool::signal_work() noexcept {  // P
  if (needs_searcher()) [[unlikely]] {
    wake_searcher();
  }
}

// The newest sleeper: its caches are warm, and the others get to reach their keep-alive.
[[gnu::noinline]] inline void pool::wake_searcher() noexcept {
  wakeup pending;
  const std::lock_guard lock(mutex_);
  if (!needs_searcher()) return;
  searchers_.fetch_add(1);  // audit: as in `set_searcher`
  pending = sleepers_.wake(*sleepers_.newest());
}

inline void pool::wake_all_workers() noexcept {
  searchers_.fetch_add(sleepers_.size());  // audit: as in `set_searcher`
  sleepers_.wake_all();
}

}  // namespace heddle::detail
