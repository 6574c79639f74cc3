// How workers start and leave, and the settings that govern that.
#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <thread>
#include <utility>

#include <heddle/detail/job_entry.hpp>
#include <heddle/detail/os.hpp>
#include <heddle/detail/quick_push.hpp>
#include <heddle/detail/settings.hpp>

namespace heddle::detail {

// On success the lock is released and `first`, if any, is taken. On failure the lock is held again,
// and `error` is set if a start was tried. The caller keeps the pool alive.
HEDDLE_CORE bool pool::start_worker(lock_type& lock, std::size_t limit, task* first,
                                    std::exception_ptr& error) {
  if (!word_.add_worker(limit)) return false;
  const std::uint64_t number = ++starts_;
  if (first == nullptr) ++idle_starts_;
  lock.unlock();

  // The thread does nothing before `delivered`, so it cannot act on a start that counts as failed.
  std::shared_ptr<worker> recruit;
  error = exception_of([&] {
    recruit = std::make_shared<worker>();
    auto body = [self = shared_from_this(), recruit, number] {
      self->run_worker(*recruit, number);
    };
    recruit->thread = options_.thread_factory ? options_.thread_factory(std::move(body))
                                              : std::thread(std::move(body));
    if (!recruit->thread.joinable()) throw std::runtime_error("thread_factory returned no thread");
  });

  lock.lock();
  if (first == nullptr) --idle_starts_;
  start_waiters_.wake_all();
  if (error) {
    if (recruit) recruit->delivered.raise();
    ++failed_starts_;
    word_.remove_worker();
    note_change();
    settle(lock);
    return false;
  }

  recruit->place.is_worker = true;
  seats_.add(recruit->place);
  largest_workers_ = std::max(largest_workers_, ++live_workers_);
  if (first != nullptr) {
    recruit->place.begun.add();
  } else {
    searchers_.fetch_add(1);  // audit: as in `set_searcher`
  }
  set_queue_open(word_.state() == run_state::running);
  lock.unlock();
  if (first != nullptr) recruit->delivery = std::move(*first);
  recruit->delivered.raise();
  return true;
}

HEDDLE_CORE void pool::run_worker(worker& self, std::uint64_t number) noexcept {
  self.delivered.wait();
  if (!self.place.is_worker) return;  // the factory started this thread, and then reported failure
  os::name_this_thread(options_.name.c_str(), number_, number);
  pool_served = number_;
  const seated_scope scope(*this, self.place);
  serve(self);
}

// Queued tasks less idle workers. A worker that has just popped may still count as idle, which it
// makes up for in `end_search`; read in this order, no task counts without its worker.
HEDDLE_CORE std::ptrdiff_t pool::unattended_tasks() const noexcept {
  const std::size_t idle = searchers_.load() + sleepers_.size() + idle_starts_;
  return static_cast<std::ptrdiff_t>(queue_size() - idle);
}

// Starts workers for queued tasks that no idle worker will take, also after a plain shutdown. If
// that fails they stay queued.
[[gnu::noinline]] HEDDLE_CORE void pool::replenish() noexcept {
  const std::shared_ptr<pool> keep_alive = shared_from_this();
  std::exception_ptr error;
  lock_type lock(mutex_);
  for (std::ptrdiff_t wanted = unattended_tasks(); wanted > 0;
       wanted = std::min(wanted - 1, unattended_tasks())) {
    if (!start_worker(lock, full_staff_.load(std::memory_order_relaxed), nullptr, error)) break;
    lock.lock();
  }
}

HEDDLE_CORE std::size_t pool::prestart() {
  const std::shared_ptr<pool> keep_alive = shared_from_this();
  std::exception_ptr error;
  std::size_t started = 0;
  lock_type lock(mutex_);
  // Bounded, since with a short keep-alive workers may leave as fast as they start.
  const std::size_t most = core_.load(std::memory_order_relaxed);
  while (started < most && word_.state() == run_state::running &&
         start_worker(lock, core_.load(std::memory_order_relaxed), nullptr, error)) {
    ++started;
    lock.lock();
  }
  return started;
}

// When a worker that has been idle since then may leave.
HEDDLE_CORE deadline pool::expiry(deadline idle_since) const noexcept {
  const bool dispensable =
      options_.core_timeout || word_.workers() > core_.load(std::memory_order_relaxed);
  return dispensable && idle_since != never ? deadline_after(options_.keep_alive, idle_since)
                                            : never;
}

// Every reason for a worker to leave is here. The worker is not a sleeper, and `idle_since`
// is `never` between two tasks. If it leaves, the lock is released.
[[gnu::noinline]] HEDDLE_CORE bool pool::try_leave(lock_type& lock, worker& self,
                                                   deadline idle_since) noexcept {
  const auto [state, workers] = word_.load();
  const bool surplus = workers > max_.load(std::memory_order_relaxed);
  const bool leaves_queue_to_others = state >= run_state::stop || (surplus && live_workers_ > 1);
  if (!leaves_queue_to_others) {
    if (state == run_state::running && !surplus && !has_passed(expiry(idle_since))) return false;
    // With the queue closed, a push either shows here or comes after the count has dropped.
    set_queue_open(false);
    if (queue_size() != 0) {
      set_queue_open(state == run_state::running);
      return false;
    }
  }

  word_.remove_worker();
  --live_workers_;
  set_searcher(self, false);
  unseat(self.place);
  set_queue_open(state == run_state::running && live_workers_ != 0);
  note_change();
  if (queue_size() != 0) wake_all_workers();  // it may have been the one woken for those tasks
  std::thread previous = std::exchange(last_retired_, std::move(self.thread));
  settle(lock);
  lock.unlock();
  if (previous.joinable()) previous.join();
  return true;
}

HEDDLE_CORE void pool::set_queue_open(bool open) noexcept {
  if (capacity_ == 0 || open == queue_open_) return;
  queue_open_ = open;
  ++changes_;
  if (open) {
    queue_reopen();
  } else {
    queue_close();
  }
}

HEDDLE_CORE void pool::note_change() noexcept {
  ++changes_;
  blocked_.wake_all();
  start_waiters_.wake_all();
}

HEDDLE_CORE void pool::set_limits(worker_limits limits) noexcept {
  core_.store(limits.core, std::memory_order_relaxed);
  max_.store(limits.max, std::memory_order_relaxed);
  full_staff_.store(eager_ ? limits.max : limits.core);
}

// Lets every sleeper and blocked submitter see the change.
template <class Change>
void pool::reconfigure(Change change) {
  const std::lock_guard lock(mutex_);
  change();
  note_change();
  wake_all_workers();
}

HEDDLE_CORE void pool::resize(std::int64_t core, std::int64_t max) {
  reconfigure([this, limits = checked_limits(core, max)] { set_limits(limits); });
  replenish();
}

HEDDLE_CORE void pool::set_keep_alive(timeout span) {
  reconfigure([this, checked = checked_keep_alive(span)] { options_.keep_alive = checked; });
}

HEDDLE_CORE void pool::set_core_timeout(bool on) {
  reconfigure([&] { options_.core_timeout = on; });
}

HEDDLE_CORE void pool::swap_policy(rejection_policy& other) {
  reconfigure([&] { std::swap(options_.on_full, other); });
}

HEDDLE_CORE options pool::current_options() const {
  // The copies of the hooks are made without the lock.
  lock_type lock(mutex_);
  options now{.core_workers = core_.load(std::memory_order_relaxed),
              .max_workers = max_.load(std::memory_order_relaxed),
              .queue_capacity = options_.queue_capacity,
              .keep_alive = options_.keep_alive,
              .on_full = options_.on_full,
              .core_timeout = options_.core_timeout,
              .growth = options_.growth};
  lock.unlock();
  now.name = options_.name;
  now.thread_factory = options_.thread_factory;
  now.before_task = options_.before_task;
  now.after_task = options_.after_task;
  now.on_error = options_.on_error;
  now.on_terminated = options_.on_terminated;
  return now;
}

}  // namespace heddle::detail
