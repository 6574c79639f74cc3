// The common submission: the pool is fully staffed and the queue has room. It is compiled for
// each backend, and locks only to wake a worker. All others go through admission.hpp.
#pragma once

#include <utility>

#include <heddle/detail/pool.hpp>
#include <heddle/detail/submitter_mark.hpp>

namespace heddle::detail {

// Whether a submission has to consider starting a worker. After a push, this sees a `resize` that
// did not see the push (both are seq_cst), and every departure that preceded it (see `try_leave`).
inline bool pool::is_understaffed() const noexcept { return word_.workers() < full_staff_.load(); }

inline bool pool::needs_searcher() const noexcept {
  return sleepers_.anyone() && searchers_.load() == 0;
}

inline void pool::signal_work() noexcept {  // P of idle_workers.hpp
  if (needs_searcher()) [[unlikely]] {
    wake_searcher();
  }
}

// `Self` is the most derived type known, so that the queue's push can be inlined. `Task` is a
// task or a small_task.
template <class Self, class Task>
bool pool::push(Self& self, Task& work) {
  try {
    if (!self.queue_push(work)) return false;
  } catch (...) {
    // The failed push may have made the queue look full for a moment.
    self.blocked_.notify_one(self.mutex_);
    throw;
  }
  this_thread_posts = {static_cast<pool*>(&self), this_thread_posts.count + 1};
  self.signal_work();
  return true;
}

template <class Self, class Task>
[[gnu::flatten]] bool pool::try_push_quickly(Self& self, Task& work) {
  pool& base = self;
  if (base.is_understaffed()) [[unlikely]] {
    return false;
  }
  const submitter_mark mark(&base);
  if (!mark.is_set() || !push(self, work)) [[unlikely]] {
    return false;
  }
  if (base.is_understaffed()) [[unlikely]] {
    base.replenish();
  }
  return true;
}

template <class Self>
void pool::post(Self& self, task& work) {
  if (!try_push_quickly(self, work)) self.admit_or_apply_policy(work, never);
}

template <class Self>
void pool::post(Self& self, const small_task& work) {
  self.post_small(work.operations, work.callable, work.urgency);
}

}  // namespace heddle::detail
