#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include <heddle/detail/base/pool_registry.hpp>
#include <heddle/timeout.hpp>

namespace heddle::detail {

struct traced_task {
  deadline submitted;  // `never` if that was before the trace
  deadline start;
  deadline end;
  std::uintptr_t thread;  // a worker's index, or what tells another thread from the rest
  pool_number pool;
  bool on_worker;
  bool has_failed;
};

// The tasks that ended last. Adding one never allocates.
class trace_buffer {
 public:
  explicit trace_buffer(std::size_t room) : room_(room) { tasks_.reserve(room); }

  void add(const traced_task& ended) noexcept {
    const std::lock_guard lock(mutex_);
    if (tasks_.size() < room_) {
      tasks_.push_back(ended);
    } else {
      tasks_[overwritten_++ % room_] = ended;
    }
  }

  // In no order.
  std::vector<traced_task> copy() const {
    const std::lock_guard lock(mutex_);
    return tasks_;
  }

  // The thread that held the mutex may be gone.
  void after_fork() noexcept { std::construct_at(&mutex_); }

 private:
  const std::size_t room_;
  mutable std::mutex mutex_;
  std::vector<traced_task> tasks_;
  std::size_t overwritten_ = 0;
};

}  // namespace heddle::detail
