// How a task gets in, and what happens when it cannot.
#pragma once

#include <exception>
#include <utility>

#include <heddle/detail/fates.hpp>
#include <heddle/detail/pool.hpp>
#include <heddle/detail/quick_push.hpp>
#include <heddle/detail/visit.hpp>

namespace heddle::detail {

struct pool::submission {
  submission(pool& target, task& offered) : host(target.shared_from_this()), work(offered) {}

  ~submission() {
    // It may have been woken for room that it did not use.
    if (waited && host->blocked_.anyone() && host->has_room())
      host->blocked_.notify_one(host->mutex_);
  }

  std::shared_ptr<pool> host;  // the task may destroy the executor before this call returns
  task& work;
  // While there is a worker, one failed start is enough: blocked submitters would otherwise wake
  // each other with their failures for ever.
  std::exception_ptr start_error;
  bool waited = false;
  straggler_backoff backoff;

  // As of the last refusal.
  reject_reason reason = reject_reason::full;
  rejection_policy policy;
  std::uint64_t changes = 0;
};

// Applies no policy and does not wait for room.
HEDDLE_CORE bool pool::admit(submission& attempt) {
  attempt.policy = {};  // a handler's destructor is user code
  lock_type lock(mutex_);
  if (live_workers_ == 0) attempt.start_error = nullptr;

  // A step that released the lock and failed starts over, since anything may have changed.
  for (bool queue_refused = false; word_.state() == run_state::running;) {
    const std::size_t workers = word_.workers();
    const std::size_t max = max_.load(std::memory_order_relaxed);
    const bool may_start = !attempt.start_error && workers < max;
    const bool outnumbered = may_start && eager_ && queue_open_ && unattended_tasks() >= 0;
    const bool must_start = workers < core_.load(std::memory_order_relaxed) || workers == 0 ||
                            outnumbered || queue_refused;

    if (may_start && must_start) {
      if (start_worker(lock, max, &attempt.work, attempt.start_error)) return true;
      queue_refused = false;
    } else if (queue_refused || workers == 0) {
      break;
    } else if (capacity_ == 0) {
      if (sleepers_.size() != 0) {
        hand_off(lock, attempt.work);
        return true;
      }
      queue_refused = true;
    } else if (!queue_open_) {
      // Every worker is still being started, and those starts may fail.
      start_waiters_.wait(lock);
    } else {
      const std::uint64_t changes = changes_;
      lock.unlock();
      if (push(*this, attempt.work)) {
        if (!attempt.start_error && is_understaffed()) replenish();
        return true;
      }
      lock.lock();
      queue_refused = changes == changes_;  // or else it may only have been closed for a moment
    }
  }

  const auto [state, workers] = word_.load();
  attempt.reason = state != run_state::running ? reject_reason::shut_down
                   : workers == 0              ? reject_reason::no_thread
                                               : reject_reason::full;
  attempt.policy = options_.on_full;
  attempt.changes = changes_;
  return false;
}

// Releases the lock.
HEDDLE_CORE void pool::hand_off(lock_type& lock, task& work) noexcept {
  auto& receiver = static_cast<worker&>(*sleepers_.newest());
  receiver.expects_delivery = true;
  receiver.place.begun.add();
  const wakeup pending = sleepers_.wake(receiver);
  lock.unlock();
  receiver.delivery = std::move(work);
  receiver.delivered.raise();
}

HEDDLE_CORE bool pool::has_room() const noexcept {
  return capacity_ == 0 ? sleepers_.anyone() : queue_size() < capacity_;
}

// May return early.
HEDDLE_CORE void pool::await_room(submission& attempt, deadline limit) {
  // Taking each slot as it comes free would cost the workers a cache miss for every task.
  if (capacity_ >= 64) relax_for(std::chrono::microseconds(2));
  if (has_room()) {
    attempt.backoff.pause();  // another thread is in the middle of a push or pop
    return;
  }
  attempt.backoff = {};
  if (this_thread_spin.spin([this] { return has_room(); }, limit)) return;
  attempt.waited = true;
  lock_type lock(mutex_);
  blocked_.wait(lock, limit, [&] { return changes_ != attempt.changes || has_room(); });
  this_thread_spin.woke();
}

// False if the pool has been shut down meanwhile.
HEDDLE_CORE bool pool::run_on_submitter(task& work) noexcept {
  if (seat* place = seated_scope::find(this)) {
    place->begun.add();
    run(work, *place);
    return true;
  }
  lock_type lock(mutex_);
  if (word_.state() != run_state::running) return false;
  visit guest(*this, lock);
  guest.place.begun.add();
  run(work, guest.place);
  return true;
}

HEDDLE_CORE void pool::evict_oldest() noexcept {
  lock_type lock(mutex_);
  if (word_.state() != run_state::running) return;
  const visit guest(*this, lock);
  if (auto oldest = queue_evict()) {
    blocked_.notify_one(mutex_);
    drop(*oldest, cancel_reason::evicted);
  } else {
    std::this_thread::yield();  // to whoever is in the middle of a push or pop
  }
}

HEDDLE_CORE void pool::reject(const submission& attempt) {
  rejected_.fetch_add(1, std::memory_order_relaxed);
  if (attempt.reason != reject_reason::no_thread) throw rejected_error(attempt.reason);
  throw rejected_error(attempt.reason, describe(attempt.start_error));
}

HEDDLE_CORE bool pool::try_admit(task& work, deadline limit) {
  submission attempt(*this, work);
  while (!admit(attempt)) {
    if (attempt.reason != reject_reason::full || has_passed(limit)) {
      rejected_.fetch_add(1, std::memory_order_relaxed);
      return false;
    }
    if (seated_scope::find(this) != nullptr) return run_on_submitter(work);
    await_room(attempt, limit);
  }
  return true;
}

[[gnu::noinline]] HEDDLE_CORE bool pool::admit_or_apply_policy(task& work, deadline limit) {
  submission attempt(*this, work);
  while (!admit(attempt)) {
    if (const auto* handler = attempt.policy.handler()) {
      rejected_.fetch_add(1, std::memory_order_relaxed);
      if (job* state = job_entry::unwrap(work)) {
        state->leave_pool();
        work = task(loose_job(*state), work.urgency());
      }
      (*handler)(std::move(work), attempt.reason);
      return true;
    }

    const rejection rule = attempt.policy.rule();
    const bool is_full = attempt.reason == reject_reason::full;
    const bool is_shut_down = attempt.reason == reject_reason::shut_down;
    if (rule == rejection::discard || (rule == rejection::discard_oldest && is_shut_down)) {
      drop(work, cancel_reason::discarded);
      return true;
    }
    if (rule == rejection::discard_oldest && is_full && capacity_ != 0) {
      evict_oldest();
    } else if (rule == rejection::block && is_full && seated_scope::find(this) == nullptr) {
      if (has_passed(limit)) return false;
      await_room(attempt, limit);
    } else if ((rule == rejection::block && is_full) ||
               (rule == rejection::caller_runs && !is_shut_down)) {
      if (run_on_submitter(work)) return true;
    } else {
      reject(attempt);
    }
  }
  return true;
}

[[gnu::noinline]] HEDDLE_CORE void pool::admit_small(const task_operations* operations,
                                                     small_task::bytes callable, priority urgency) {
  task work(small_task{operations, callable, urgency});
  admit_or_apply_policy(work, never);
}

}  // namespace heddle::detail
