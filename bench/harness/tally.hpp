// Tasks count themselves, each thread on a cache line of its own, so that noticing completion is
// not what gets measured.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace heddle::bench {

using task_counter = std::atomic<std::int64_t>;

// Lends this thread a counter until it ends.
task_counter* borrow_counter();

inline void count_task() {
  static constinit thread_local task_counter* mine = nullptr;
  if (mine == nullptr) [[unlikely]] {
    mine = borrow_counter();
  }
  // Acquired by tally::await.
  mine->store(mine->load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

// Follows the tasks counted since its construction. A pool that loses or repeats a task has no
// speed worth reporting and may never join, so either ends the process with status 1.
class tally {
 public:
  explicit tally(std::chrono::milliseconds patience = std::chrono::seconds(30));
  tally(const tally&) = delete;
  tally& operator=(const tally&) = delete;
  ~tally();

  // Returns once `tasks` more have counted themselves.
  void await(std::int64_t tasks);

 private:
  std::chrono::milliseconds patience_;
  std::int64_t expected_;
};

}  // namespace heddle::bench
