#pragma once

#include <algorithm>
#include <utility>

#include <heddle/detail/pool/guest.hpp>

namespace heddle::detail {

HEDDLE_CORE pool::pool(options&& settings, bool preallocates, queue_order order)
    : registered_pool(this_process().pools.next_number()),
      cpus(settings.cpus.empty() ? os::usable_cpus() : os::cpus_within_quota(settings.cpus.size())),
      queued(*this, *this,
             checked_capacity("queue_capacity", settings.queue_capacity.value_or(unbounded), 0,
                              preallocates),
             order),
      workers(*this, word, settings),
      callbacks(settings, number(), counts),
      observer(*this, callbacks, settings),
      runner(*this, callbacks, observer, queued),
      threads(settings, number()),
      admission(*this, mutex, std::move(settings.on_full)),
      idle(*this),
      local(*this),
      life(*this),
      has_capacity_(settings.queue_capacity.has_value()) {}

HEDDLE_CORE statistics pool::stats() const {
  const pool_lock lock(mutex);
  statistics now = counts.totals(lock);
  workers.copy_into(lock, now);
  observer.copy_into(lock, now);
  now.idle = idle.count();
  // Tasks beyond the capacity are like those of blocked submitters: they count once there is room.
  now.queued = is_inherited() ? 0 : now.queued + std::min(queued.live_tasks(), queued.capacity());
  now.submitted = now.active + now.queued + now.completed + now.failed + now.rejected +
                  now.discarded + now.cancelled + now.handed_back;
  return now;
}

HEDDLE_CORE options pool::settings() const {
  options now;
  if (has_capacity_) now.queue_capacity = queued.capacity();
  threads.copy_into(now);
  callbacks.copy_into(now);
  now.metrics = observer.has_metrics();
  const pool_lock lock(mutex);
  workers.copy_into(lock, now);
  now.on_full = admission.policy(lock);
  return now;
}

HEDDLE_CORE bool pool::report_as_guest(std::unique_lock<spin_lock>& registry,
                                       const std::exception_ptr& error) noexcept {
  std::shared_ptr<pool> self = weak_from_this().lock();
  if (!self) return false;
  const guest visitor(std::move(self));
  registry.unlock();
  callbacks.report(error);
  return true;
}

// The other threads are gone, and may have been in the middle of anything.
HEDDLE_CORE void pool::abandon_threads() noexcept {
  inherited_ = weak_from_this().lock();
  std::construct_at(&mutex);
  word.terminate_after_fork();
  counts.after_fork();
  workers.after_fork();
  observer.after_fork();
  admission.after_fork();
  idle.after_fork();
}

}  // namespace heddle::detail
