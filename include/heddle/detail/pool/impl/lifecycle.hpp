#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

#include <heddle/detail/base/exit_wait.hpp>
#include <heddle/detail/pool/guest.hpp>
#include <heddle/detail/pool/submitter_mark.hpp>

namespace heddle::detail {

HEDDLE_CORE bool lifecycle::is_own_thread() const noexcept {
  return this_context().role.worker_of == host_.number() || pool_scope::find(&host_) != nullptr;
}

// With every worker asleep, nothing is queued but by a submission that has yet to return.
HEDDLE_CORE bool lifecycle::is_idle(const pool_lock& /*lock*/) const noexcept {
  return host_.is_inherited() || (guests_.load(std::memory_order_relaxed) == 0 &&
                                  host_.word.workers() == host_.idle.sleepers());
}

HEDDLE_CORE void lifecycle::remove_guest(participant& self) noexcept {
  if (host_.is_inherited()) return;
  pool_lock lock(host_.mutex);
  host_.counts.retire(lock, self);
  guests_.fetch_sub(1, std::memory_order_relaxed);
  settle(lock);
}

HEDDLE_CORE void lifecycle::settle(pool_lock& lock) noexcept {
  if (!is_idle(lock)) return;
  idle_waiters_.wake_all();
  if (!host_.word.advance(run_state::tidying)) return;
  HEDDLE_ASSERT(!host_.queued.is_open(lock));
  lock.unlock();
  {
    participant self;
    const pool_scope scope(host_, self);
    if (timer_service* const timers = host_.timers.get()) timers->end();
    host_.callbacks.on_terminated();
  }
  lock.lock();
  host_.word.advance(run_state::terminated);
  termination_waiters_.wake_all();
}

HEDDLE_CORE bool lifecycle::wait_idle(deadline limit) {
  if (is_own_thread()) throw std::logic_error("heddle: wait_idle would wait for its own thread");
  pool_lock lock(host_.mutex);
  // A wake-up means that the pool was idle, even if new tasks have come since.
  return is_idle(lock) || idle_waiters_.wait(lock, limit);
}

HEDDLE_CORE bool lifecycle::await_termination(deadline limit) {
  if (is_own_thread()) {
    throw std::logic_error("heddle: await_termination would wait for its own thread");
  }
  pool_lock lock(host_.mutex);
  return host_.word.state() == run_state::terminated || termination_waiters_.wait(lock, limit);
}

HEDDLE_CORE void lifecycle::shutdown() noexcept {
  const std::shared_ptr<pool> keep_alive = host_.shared_from_this();  // against on_terminated
  pool_lock lock(host_.mutex);
  host_.timers.close(lock);
  if (host_.word.state() != run_state::running) return;
  host_.queued.set_open(lock, false);
  host_.word.advance(run_state::shutdown);
  host_.admission.note_change(lock);
  host_.idle.wake_all(lock);
  host_.timers.cancel_waiting(lock);
  settle(lock);
}

HEDDLE_CORE std::vector<task> lifecycle::shutdown_now() {
  std::vector<task> unrun;
  pool_lock lock(host_.mutex);
  if (host_.word.state() >= run_state::tidying) return unrun;

  // The one step that can fail comes first, and is undone.
  const bool was_open = host_.queued.is_open(lock);
  host_.queued.set_open(lock, false);
  try {
    unrun.reserve(host_.queued.entries());
  } catch (...) {
    host_.queued.set_open(lock, was_open);
    throw;
  }
  host_.word.advance(run_state::stop);
  host_.admission.note_change(lock);
  host_.idle.wake_all(lock);
  host_.queued.withdraw_all(lock, unrun);

  const guest visitor(host_.shared_from_this());
  lock.unlock();
  host_.runner.hand_back(unrun);
  if (timer_service* const timers = host_.timers.get()) timers->cancel_waiting();
  return unrun;
}

HEDDLE_CORE void lifecycle::close_down() noexcept {
  if (host_.is_inherited()) return;
  if (std::uncaught_exceptions() > exceptions_at_birth_) host_.runner.request_stop();
  {
    // A task may be waiting for a timer, and periodic ones may never leave the pool idle.
    pool_lock lock(host_.mutex);
    host_.timers.close(lock);
    host_.timers.cancel_waiting(lock);
  }
  const bool waits = !is_own_thread() && drain();
  submitter_mark::await_none(&host_);
  shutdown();
  if (!waits) return;
  await_termination(never);
  if (timer_service* const timers = host_.timers.get()) timers->join();
  // From here on `on_error` is not called, since what it refers to may go with the executor.
  this_process().pools.remove(host_);
  wait_idle(never);
  host_.workers.join_last();
}

// False if the process is to end without the pool's tasks.
HEDDLE_CORE bool lifecycle::drain() noexcept {
  // Most pools are idle by then, and spare themselves the walk up the stack.
  if (wait_idle(deadline_after(std::chrono::milliseconds(10)))) return true;
  if (!os::is_inside_exit()) return wait_idle(never);
  host_.runner.request_stop();
  const auto wait_or_shut_down = [this](deadline limit) {
    if (wait_idle(limit)) return true;
    shutdown();  // or tasks that post tasks would make progress for ever
    return false;
  };
  return wait_before_exit(wait_or_shut_down, [this] {
    const statistics now = host_.stats();
    return now.completed + now.failed;
  });
}

}  // namespace heddle::detail
