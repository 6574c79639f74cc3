#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include <heddle/detail/memory/heap.hpp>
#include <heddle/detail/pool/pool.hpp>

namespace heddle::detail {

HEDDLE_CORE idle_workers::idle_workers(pool& host) noexcept
    : host_(host), spinner_limit_(std::max<std::size_t>(host.cpus / 2, 1)) {}

HEDDLE_CORE void idle_workers::set_searcher(worker& self, bool searching) noexcept {
  if (std::exchange(self.is_searcher, searching) == searching) return;
  if (searching) {
    // audit: seq_cst like the decrements, so P reads a count with one history
    searchers_.fetch_add(1);
  } else {
    [[maybe_unused]] const std::size_t before = searchers_.fetch_sub(1);
    HEDDLE_ASSERT(before != 0);
  }
}

// Submitters took this worker for idle until now, so they may have neither woken nor started
// another.
HEDDLE_CORE void idle_workers::end_search(worker& self) noexcept {
  set_searcher(self, false);
  if (needs_searcher() && host_.queued.entries() != 0) wake_searcher();
  if (host_.workers.is_understaffed() && host_.queued.entries() != 0) host_.workers.replenish();
  host_.local.call_for_workers();
}

HEDDLE_CORE bool idle_workers::sees_work(bool counts_forks) const noexcept {
  return host_.queued.entries() != 0 || host_.local.looks_nonempty(counts_forks);
}

// For a searcher.
HEDDLE_CORE bool idle_workers::is_displaced() const noexcept {
  return host_.local.is_in_use() && host_.queued.capacity() != 0 &&
         host_.word.workers() >= std::max<std::size_t>(host_.cpus, 2) &&
         host_.local.outside_calls_since(clock::now() - time_in_reserve) >= count();
}

HEDDLE_CORE bool idle_workers::spin(worker& self, function_ref<bool()> ready, deadline limit,
                                    bool& has_spun) noexcept {
  // A short spin takes no place: that could send to sleep the worker whose long one would pay.
  has_spun = !self.spin.is_long();
  if (has_spun) return self.spin.spin(ready, limit);
  has_spun = spinners_.fetch_add(1, std::memory_order_relaxed) < spinner_limit_;
  const bool succeeded = has_spun && self.spin.spin(ready, limit);
  spinners_.fetch_sub(1, std::memory_order_relaxed);
  return succeeded;
}

// In a chain of short resumptions, two workers take every link from each other, and run it several
// times slower than one would. So one that keeps finding its own post gone stays away for a while.
HEDDLE_CORE void idle_workers::leave_chain_to_other(worker& self, deadline idle_before) noexcept {
  constexpr std::chrono::microseconds short_link{4};
  const bool has_lost = std::exchange(this_context().resumed_on, nullptr) == &host_;
  if (!has_lost) return;
  self.links_lost = self.idle_since - short_link < idle_before ? self.links_lost + 1 : 0;
  if (self.links_lost >= 2 && !sees_work()) nap();
}

HEDDLE_CORE bool idle_workers::await_work(worker& self) noexcept {
  const deadline idle_before = self.idle_since;
  // A worker that was woken for nothing has been idle all along.
  if (!self.is_searcher || self.idle_since == never) self.idle_since = clock::now();
  self.turns.reset();
  set_searcher(self, true);
  leave_chain_to_other(self, idle_before);
  // A pool is idle only when its workers sleep, and a hand-off finds only sleepers.
  unsigned looks = 0;
  const auto should_look = [&] {
    // Each look at the lanes costs their owners a cache miss.
    return host_.queued.entries() != 0 || (++looks % 16 == 0 && host_.local.looks_nonempty(true)) ||
           host_.life.is_idleness_awaited() || host_.word.state() != run_state::running;
  };
  while (!self.expects_delivery) {
    const bool in_reserve = is_displaced();
    if (sees_work(!in_reserve)) break;
    bool has_spun = false;
    const bool spins = !in_reserve && host_.queued.capacity() != 0;
    if (spins && spin(self, should_look, never, has_spun) && !host_.life.is_idleness_awaited() &&
        host_.word.state() == run_state::running) {
      break;
    }
    host_.local.release_lane(self);
    trim_heap_if_due(self);

    pool_lock lock(host_.mutex);
    if (host_.workers.try_leave(lock, self, self.idle_since)) return false;
    set_searcher(self, false);
    sleepers_.enlist(self);  // S2
    // After a shutdown nobody would wake it, and another worker may just have taken the last task.
    if (host_.queued.entries() != 0 || host_.word.state() != run_state::running) {
      sleepers_.withdraw(self);
      set_searcher(self, true);
      break;
    }
    sleep(lock, self, has_spun, in_reserve);
  }
  return true;
}

HEDDLE_CORE void idle_workers::sleep(pool_lock& lock, worker& self, bool has_spun,
                                     bool in_reserve) noexcept {
  const bool hands_off = host_.queued.capacity() == 0;
  if (hands_off) host_.admission.note_room(lock);
  host_.life.settle(lock);
  const deadline expiry = host_.workers.expiry(lock, self.idle_since);
  self.last_cpu = os::current_cpu();
  self.may_expire = expiry != never;
  self.was_woken_from_other_cpu = false;
  deadline limit = std::min(expiry, self.trim_due);
  if (in_reserve) {
    limit = std::min(limit, clock::now() + time_in_reserve);
    in_reserve_.fetch_add(1, std::memory_order_relaxed);
  }
  lock.unlock();

  const auto is_woken = [&self] { return self.woken.is_raised(); };
  // The rest of S2, which is too slow for the mutex.
  const bool stays_up = host_.local.has_work(!in_reserve);
  if (stays_up || !hands_off || !spin(self, is_woken, limit, has_spun)) {
    if (stays_up || !self.woken.wait(limit)) {
      lock.lock();
      if (sleepers_.withdraw(self)) searchers_.fetch_add(1);  // audit: as in `set_searcher`
    }
    if (has_spun) self.spin.woke(self.was_woken_from_other_cpu);
  }
  if (in_reserve) in_reserve_.fetch_sub(1);   // audit: before it stops being a searcher
  self.is_searcher = !self.expects_delivery;  // and counted as one by whoever ended its sleep
}

// Not at once, since a burst that comes again would have to fault every page back in.
HEDDLE_CORE void idle_workers::trim_heap_if_due(worker& self) noexcept {
  constexpr std::chrono::milliseconds delay{100};
  if (!has_burst_ended()) {
    self.trim_due = never;
  } else if (self.trim_due == never) {
    self.trim_due = std::max(clock::now() + delay, earliest_trim());
  } else if (has_passed(self.trim_due)) {
    self.trim_due = never;
    end_search(self);
    trim_heap();
    set_searcher(self, true);
  }
}

// The newest sleeper: its caches are warm, and the others get to reach their keep-alive. But a
// thread tends to wake where it slept. On the waker's CPU it would preempt the waker, run one task
// and be the newest sleeper again, for task after task, while another CPU stands idle.
HEDDLE_CORE worker& idle_workers::sleeper_to_wake(const pool_lock& /*lock*/,
                                                  int wakers_cpu) const noexcept {
  auto& newest = static_cast<worker&>(*sleepers_.newest());
  if (newest.may_expire) return newest;
  waiter* each = &newest;
  for (int looks = 0; each != nullptr && looks < 4; ++looks, each = each->older) {
    if (auto& other = static_cast<worker&>(*each); other.last_cpu != wakers_cpu) return other;
  }
  return newest;
}

HEDDLE_CORE void idle_workers::wake_searcher() noexcept {
  const int cpu = os::current_cpu();
  const bool is_submitter = this_context().role.worker_of != host_.number();
  wakeup pending;
  const pool_lock lock(host_.mutex);
  if (!needs_searcher()) return;
  searchers_.fetch_add(1);  // audit: as in `set_searcher`
  worker& chosen = sleeper_to_wake(lock, cpu);
  chosen.was_woken_from_other_cpu = is_submitter && chosen.last_cpu != cpu;
  pending = sleepers_.wake(chosen);
}

HEDDLE_CORE void idle_workers::hand_off(pool_lock& lock, task& work) noexcept {
  auto& receiver = static_cast<worker&>(*sleepers_.newest());
  receiver.expects_delivery = true;
  receiver.begun.add();
  const wakeup pending = sleepers_.wake(receiver);
  lock.unlock();
  receiver.delivery = std::move(work);
  receiver.delivered.raise();
}

HEDDLE_CORE void idle_workers::wake_all(pool_lock& /*lock*/) noexcept {
  searchers_.fetch_add(sleepers_.size());  // audit: as in `set_searcher`
  sleepers_.wake_all();
}

HEDDLE_CORE void idle_workers::after_fork() noexcept {
  std::construct_at(&sleepers_);
  searchers_.store(0, std::memory_order_relaxed);
}

}  // namespace heddle::detail
