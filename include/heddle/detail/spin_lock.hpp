#pragma once

#include <atomic>

#include <heddle/detail/spin.hpp>

namespace heddle::detail {

// For short sections that are seldom contended: one byte and one locked instruction, where a mutex
// takes forty and two. The thread that locks it next may destroy it.
class spin_lock {
 public:
  void lock() noexcept {
    // Acquire: from `unlock`.
    for (straggler_backoff backoff; locked_.exchange(true, std::memory_order_acquire);) {
      while (locked_.load(std::memory_order_relaxed)) backoff.pause();
    }
  }

  void unlock() noexcept { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> locked_{false};
};

}  // namespace heddle::detail
