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

#include <utility>

#include <heddle/detail/pool.hpp>
#include <heddle/detail/quick_push.hpp>
#include <heddle/detail/spin.hpp>
#include <heddle/detail/worker_loop.hpp>

namespace heddle::detail {

HEDDLE_CORE void pool::set_searcher(worker& self, bool searching) noexcept {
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
[[gnu::noinline]] HEDDLE_CORE void pool::end_search(worker& self) noexcept {
  set_searcher(self, false);
  if (needs_searcher() && queue_size() != 0) wake_searcher();
  if (is_understaffed() && queue_size() != 0) replenish();
}

[[gnu::noinline]] HEDDLE_CORE void pool::run_delivery(worker& self) noexcept {
  self.delivered.wait();
  self.delivered.lower();
  self.expects_delivery = false;
  if (self.delivery) run(self.delivery, self.place);
}

// A worker that is to take tasks is a searcher, unless it has been handed one.
[[gnu::noinline]] HEDDLE_CORE pool::next_step pool::await_work(worker& self) noexcept {
  const deadline idle_since = clock::now();
  // A pool is idle only when its workers sleep, and a hand-off finds only sleepers.
  const auto should_look = [this] {
    return queue_size() != 0 || idle_waiters_.anyone() || word_.state() != run_state::running;
  };
  set_searcher(self, true);
  if (capacity_ != 0) {
    self.pace.pause_if_relaying(
        this, self.place.begun.value(), idle_since - self.spin.last_look(), [this] {
          return word_.workers() > searchers_.load(std::memory_order_relaxed) + sleepers_.size();
        });
  }
  for (;;) {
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

// The newest sleeper: its caches are warm, and the others get to reach their keep-alive.
[[gnu::noinline]] HEDDLE_CORE void pool::wake_searcher() noexcept {
  wakeup pending;
  const std::lock_guard lock(mutex_);
  if (!needs_searcher()) return;
  searchers_.fetch_add(1);  // audit: as in `set_searcher`
  pending = sleepers_.wake(*sleepers_.newest());
}

HEDDLE_CORE void pool::wake_all_workers() noexcept {
  searchers_.fetch_add(sleepers_.size());  // audit: as in `set_searcher`
  sleepers_.wake_all();
}

}  // namespace heddle::detail
