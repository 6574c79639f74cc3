// Construction, idleness, the two shutdowns, and termination.
#pragma once

#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include <heddle/detail/fates.hpp>
#include <heddle/detail/pool.hpp>
#include <heddle/detail/settings.hpp>
#include <heddle/detail/submitter_mark.hpp>
#include <heddle/detail/visit.hpp>

namespace heddle::detail {

HEDDLE_CORE pool::pool(options&& settings, bool preallocates)
    : options_(std::move(settings)),
      capacity_(checked_capacity("queue_capacity", options_.queue_capacity.value_or(unbounded), 0,
                                 preallocates)),
      eager_(grows_eagerly(options_.growth, capacity_)),
      has_task_hooks_(options_.before_task || options_.after_task),
      number_(pools_built.fetch_add(1, std::memory_order_relaxed) + 1) {
  checked_keep_alive(options_.keep_alive);
  set_limits(checked_limits(options_.core_workers, options_.max_workers));
}

HEDDLE_CORE pool::~pool() {
  // The executor was destroyed on one of its own threads, so nobody is left to join this one.
  if (last_retired_.joinable()) last_retired_.detach();
}

HEDDLE_CORE bool pool::is_own_thread() const noexcept {
  return pool_served == number_ || seated_scope::find(this) != nullptr;
}

// With every worker asleep, nothing is queued but by a submission that has yet to return.
HEDDLE_CORE bool pool::is_idle() const noexcept {
  return visitors_ == 0 && word_.workers() == sleepers_.size();
}

// Follows every change that can make the pool idle or end it. Only a pool that terminates releases
// the lock for a while.
HEDDLE_CORE void pool::settle(lock_type& lock) noexcept {
  if (!is_idle()) return;
  idle_waiters_.wake_all();
  if (!word_.advance(run_state::tidying)) return;
  lock.unlock();
  {
    seat place;
    const seated_scope scope(*this, place);
    call_hook(options_.on_terminated);
  }
  lock.lock();
  word_.advance(run_state::terminated);
  termination_waiters_.wake_all();
}

HEDDLE_CORE bool pool::wait_idle(deadline limit) {
  if (is_own_thread()) throw std::logic_error("heddle: wait_idle would wait for its own thread");
  lock_type lock(mutex_);
  // A wake-up means that the pool was idle, even if new tasks have come since.
  return is_idle() || idle_waiters_.wait(lock, limit);
}

HEDDLE_CORE void pool::shutdown() noexcept {
  const std::shared_ptr<pool> keep_alive = shared_from_this();  // on_terminated may destroy it
  lock_type lock(mutex_);
  set_queue_open(false);
  if (!word_.advance(run_state::shutdown)) return;
  note_change();
  wake_all_workers();
  settle(lock);
}

HEDDLE_CORE std::vector<task> pool::shutdown_now() {
  std::vector<task> unrun;
  lock_type lock(mutex_);
  if (word_.state() >= run_state::tidying) return unrun;

  // The one step that can fail comes first, and is undone.
  const bool was_open = queue_open_;
  set_queue_open(false);
  try {
    unrun.reserve(queue_size());
  } catch (...) {
    set_queue_open(was_open);
    throw;
  }
  word_.advance(run_state::stop);
  note_change();
  wake_all_workers();

  const visit guest(*this, lock);
  relay afterwards(relay::postponing);  // a coroutine that resumes must not hold up the rest
  // A pop can fail while a push that has been counted is still under way.
  for (straggler_backoff backoff; queue_size() != 0;) {
    if (auto entry = queue_pop()) {
      hand_back(*entry, unrun);
    } else {
      backoff.pause();
    }
  }
  // Last, so that a task which then waits for its queued child finds it handed back.
  stop_.request_stop();
  return unrun;
}

HEDDLE_CORE bool pool::await_termination(deadline limit) {
  if (is_own_thread()) {
    throw std::logic_error("heddle: await_termination would wait for its own thread");
  }
  lock_type lock(mutex_);
  return word_.state() == run_state::terminated || termination_waiters_.wait(lock, limit);
}

// The executor's destructor.
HEDDLE_CORE void pool::close_down() noexcept {
  if (!is_own_thread()) wait_idle(never);
  submitter_mark::await_none(this);
  shutdown();
  if (is_own_thread()) return;
  await_termination(never);
  lock_type lock(mutex_);
  std::thread last = std::move(last_retired_);
  lock.unlock();
  if (last.joinable()) last.join();
}

}  // namespace heddle::detail
