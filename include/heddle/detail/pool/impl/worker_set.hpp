#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <heddle/detail/base/stack.hpp>
#include <heddle/detail/pool/guest.hpp>

namespace heddle::detail {

HEDDLE_CORE worker_set::worker_set(pool& host, state_word& word, const options& settings)
    : host_(host),
      word_(word),
      growth_(settings.growth),
      is_eager_(grows_eagerly(growth_, host.queued.capacity())),
      keep_alive_(checked_keep_alive(settings.keep_alive)),
      core_timeout_(settings.core_timeout) {
  set_limits(checked_limits(settings.core_workers, settings.max_workers, host.cpus));
}

HEDDLE_CORE worker_set::~worker_set() {
  // The executor was destroyed on one of its own threads, so nobody is left to join this one.
  if (last_retired_.joinable()) last_retired_.detach();
}

// Queued tasks less idle workers. A worker that has just popped may still count as idle, which it
// makes up for in `end_search`; read in this order, no task counts without its worker.
HEDDLE_CORE std::ptrdiff_t worker_set::unattended_tasks() const noexcept {
  const std::size_t idle = host_.idle.count() + idle_starts_;
  return static_cast<std::ptrdiff_t>(host_.queued.live_tasks() - idle);
}

// Workers that time out are wanted only while they have work, so none starts while another idles.
HEDDLE_CORE bool worker_set::should_start_first(const pool_lock& lock) const noexcept {
  const std::size_t workers = word_.workers();
  const bool is_below_core = workers < core_.load(std::memory_order_relaxed);
  if (workers == 0 || (is_below_core && !core_timeout_)) return true;
  const bool may_queue = host_.queued.is_open(lock) && host_.queued.capacity() != 0;
  return (is_below_core || (is_eager_ && may_queue)) && unattended_tasks() >= 0;
}

HEDDLE_CORE bool worker_set::start(pool_lock& lock, std::size_t limit, task* first,
                                   std::exception_ptr& error) noexcept {
  if (!word_.add_worker(limit)) return false;
  if (first == nullptr) ++idle_starts_;
  const std::size_t lanes = std::min(word_.workers(), fork_staff()) + 1;
  std::optional<std::size_t> index;
  error = exception_of([&] { index = indices_.take(lock); });
  lock.unlock();
  host_.local.reserve_lanes(lanes);

  std::shared_ptr<worker> recruit;
  if (index) {
    error = exception_of([&] {
      recruit = std::make_shared<worker>();
      recruit->index = *index;
      recruit->thread = start_thread(recruit);
    });
  }

  lock.lock();
  if (first == nullptr) --idle_starts_;
  if (error) {
    ++failed_starts_;
    if (index) indices_.give_back(lock, *index);
    word_.remove_worker();
    host_.admission.note_change(lock);
    host_.life.settle(lock);
    return false;
  }

  host_.admission.note_start(lock);
  recruit->is_worker = true;
  host_.observer.note_busy(*recruit);
  host_.counts.enrol(lock, *recruit);
  largest_ = std::max(largest_, ++live_);
  if (first != nullptr) {
    recruit->begun.add();
  } else {
    host_.idle.set_searcher(*recruit, true);
  }
  host_.queued.set_open(lock, word_.state() == run_state::running);
  lock.unlock();
  if (first != nullptr) recruit->delivery = std::move(*first);
  recruit->delivered.raise();
  return true;
}

// The thread does nothing before `delivered`, and so not before its start has been recorded.
HEDDLE_CORE pool_thread worker_set::start_thread(const std::shared_ptr<worker>& self) {
  return host_.threads.start([host = host_.shared_from_this(), self] {
    self->delivered.wait();
    host->workers.serve(self);
  });
}

HEDDLE_CORE void worker_set::serve(const std::shared_ptr<worker>& self) noexcept {
  thread_context& context = this_context();
  context.role.worker_of = host_.number();
  context.task_base = stack_pointer();
  self->context = &context;
  const std::stop_callback follow(host_.runner.stop_token(), [&] { self->stop.request_stop(); });
  const pool_scope scope(host_, *self);
  set_up_thread(*self);
  do {
    context.exit_is_suspended = false;
    if (!host_.serve(*self)) break;
    if (self->lane != nullptr) self->lane->lock.set_owner(nullptr);
  } while (!replace_thread(self));
  // A task called `fork` and returned in the child, where nobody joins this thread.
  if (host_.is_inherited() && self->thread.joinable()) self->thread.detach();
}

HEDDLE_CORE void worker_set::set_up_thread(worker& self) noexcept {
  if (host_.callbacks.has_stop_hook()) {
    pool_lock lock(host_.mutex);
    indices_.await_predecessor(lock, self.index);
  }
  this_context().role.worker_index = static_cast<std::int32_t>(self.index);
  host_.threads.pin(self.index);
  host_.callbacks.on_worker_start();
}

HEDDLE_CORE void worker_set::take_down_thread() noexcept {
  host_.callbacks.on_worker_stop();
  this_context().role.worker_index = -1;
}

// A task has ended this thread. The worker goes on in a new one, or in this if there is none.
HEDDLE_CORE bool worker_set::replace_thread(const std::shared_ptr<worker>& self) noexcept {
  if (host_.is_inherited()) return true;
  pool_thread successor;
  const std::exception_ptr error = exception_of([&] { successor = start_thread(self); });
  pool_lock lock(host_.mutex);
  if (error) {
    ++failed_starts_;
    return false;
  }
  pool_thread previous =
      std::exchange(last_retired_, std::exchange(self->thread, std::move(successor)));
  lock.unlock();
  take_down_thread();
  if (self->lane != nullptr) self->lane->lock.set_owner(nullptr);  // the hook may have leased it
  self->expects_delivery = true;
  self->delivered.raise();
  thread_starter::join(std::move(previous));
  return true;
}

HEDDLE_CORE void worker_set::replenish() noexcept {
  const std::shared_ptr<pool> keep_alive = host_.shared_from_this();
  std::exception_ptr error;
  pool_lock lock(host_.mutex);
  for (std::ptrdiff_t wanted = unattended_tasks(); wanted > 0;
       wanted = std::min(wanted - 1, unattended_tasks())) {
    if (!start(lock, full_staff_.load(std::memory_order_relaxed), nullptr, error)) break;
    lock.lock();
  }
}

HEDDLE_CORE void worker_set::recruit(bool for_forks) noexcept {
  std::exception_ptr error;
  pool_lock lock(host_.mutex);
  if (host_.idle.count() + idle_starts_ != 0 || (for_forks && !may_grow_for_forks())) return;
  start(lock, (for_forks ? fork_staff_ : full_staff_).load(std::memory_order_relaxed), nullptr,
        error);
}

HEDDLE_CORE std::size_t worker_set::prestart() noexcept {
  const std::shared_ptr<pool> keep_alive = host_.shared_from_this();
  std::exception_ptr error;
  std::size_t started = 0;
  pool_lock lock(host_.mutex);
  // Bounded, since with a short keep-alive workers may leave as fast as they start.
  const std::size_t most = core_.load(std::memory_order_relaxed);
  while (started < most && word_.state() == run_state::running &&
         start(lock, core_.load(std::memory_order_relaxed), nullptr, error)) {
    ++started;
    lock.lock();
  }
  return started;
}

HEDDLE_CORE deadline worker_set::expiry(const pool_lock& /*lock*/,
                                        deadline idle_since) const noexcept {
  const bool dispensable = core_timeout_ || word_.workers() > core_.load(std::memory_order_relaxed);
  return dispensable && idle_since != never ? deadline_after(keep_alive_, idle_since) : never;
}

HEDDLE_CORE bool worker_set::try_leave(pool_lock& lock, worker& self,
                                       deadline idle_since) noexcept {
  if (host_.is_inherited()) return true;  // its task called `fork`, and returned in the child
  if (local_work::has_own_task(self)) return false;
  const auto [state, workers] = word_.load();
  const bool surplus = workers > max_.load(std::memory_order_relaxed);
  // A start that is under way may fail, so only a live worker counts.
  const bool leaves_queue_to_others = state >= run_state::stop || (surplus && live_ > 1);
  if (!leaves_queue_to_others) {
    if (state == run_state::running && !surplus && !has_passed(expiry(lock, idle_since))) {
      return false;
    }
    // With the queue closed, a push either shows here or comes after the count has dropped.
    host_.queued.set_open(lock, false);
    if (host_.queued.entries() != 0) {
      host_.queued.set_open(lock, state == run_state::running);
      return false;
    }
  }

  word_.remove_worker();
  --live_;
  host_.idle.set_searcher(self, false);
  host_.local.release_lane(self);
  host_.counts.retire(lock, self);
  host_.observer.retire(lock, self);
  indices_.give_back(lock, self.index);
  host_.queued.set_open(lock, state == run_state::running && live_ != 0);
  host_.admission.note_change(lock);
  pool_thread previous = std::exchange(last_retired_, std::move(self.thread));
  if (host_.callbacks.has_stop_hook()) {
    leave_with_hook(lock, self);
  } else {
    this_context().role.worker_index = -1;
    host_.life.settle(lock);
    lock.unlock();
    host_.idle.end_search(self);  // it may have been the one that was woken for some work
  }
  trim_heap();
  thread_starter::join(std::move(previous));
  return true;
}

// As a guest, it keeps the pool from terminating before the hook has returned.
HEDDLE_CORE void worker_set::leave_with_hook(pool_lock& lock, worker& self) noexcept {
  const guest visitor(host_.shared_from_this());
  indices_.begin_stop_hook(lock, self.index);
  lock.unlock();
  host_.idle.end_search(self);
  take_down_thread();
  lock.lock();
  indices_.end_stop_hook(lock, self.index);
  lock.unlock();
}

HEDDLE_CORE bool worker_set::has_free_worker(const participant& asker) const noexcept {
  const pool_lock lock(host_.mutex);
  for (const participant* each = host_.counts.first_participant(lock); each != nullptr;
       each = each->newer) {
    if (each != &asker && each->is_worker &&
        each->doing.load(std::memory_order_relaxed) != activity::running) {
      return true;
    }
  }
  return word_.workers() > live_;
}

HEDDLE_CORE void worker_set::join_last() noexcept {
  pool_lock lock(host_.mutex);
  pool_thread last = std::move(last_retired_);
  lock.unlock();
  thread_starter::join(std::move(last));
}

HEDDLE_CORE void worker_set::set_limits(worker_limits limits) noexcept {
  // A pool with no real maximum must not start a thread for each fork.
  constexpr std::size_t forks_may_start = 64;
  core_.store(limits.core, std::memory_order_relaxed);
  max_.store(limits.max, std::memory_order_relaxed);
  fork_staff_.store(std::min(limits.max, std::max({limits.core, host_.cpus, forks_may_start})),
                    std::memory_order_relaxed);
  full_staff_.store(is_eager_ ? limits.max : limits.core);
}

HEDDLE_CORE void worker_set::announce_settings(pool_lock& lock) noexcept {
  host_.admission.note_change(lock);
  host_.idle.wake_all(lock);
}

HEDDLE_CORE void worker_set::resize(std::int64_t core, std::int64_t max) {
  const worker_limits limits = checked_limits(core, max, host_.cpus);
  if (host_.is_inherited()) return;
  pool_lock lock(host_.mutex);
  set_limits(limits);
  announce_settings(lock);
  lock.unlock();
  const std::shared_ptr<pool> keep_alive = host_.shared_from_this();
  replenish();
  host_.local.call_for_workers();
}

HEDDLE_CORE void worker_set::set_keep_alive(timeout span) {
  pool_lock lock(host_.mutex);
  keep_alive_ = checked_keep_alive(span);
  announce_settings(lock);
}

HEDDLE_CORE void worker_set::set_core_timeout(bool on) noexcept {
  pool_lock lock(host_.mutex);
  core_timeout_ = on;
  announce_settings(lock);
}

HEDDLE_CORE void worker_set::copy_into(const pool_lock& /*lock*/,
                                       options& settings) const noexcept {
  settings.core_workers = core_.load(std::memory_order_relaxed);
  settings.max_workers = max_.load(std::memory_order_relaxed);
  settings.keep_alive = keep_alive_;
  settings.core_timeout = core_timeout_;
  settings.growth = growth_;
}

HEDDLE_CORE void worker_set::copy_into(const pool_lock& /*lock*/, statistics& now) const noexcept {
  now.workers = word_.workers();
  now.largest_workers = largest_;
  now.failed_starts = failed_starts_;
}

// No submission gets past `is_understaffed` to the queue, which another thread may have been
// in the middle of.
HEDDLE_CORE void worker_set::after_fork() noexcept {
  live_ = 0;
  full_staff_.store(worker_limit, std::memory_order_relaxed);
}

}  // namespace heddle::detail
