// Queues about which the kit is told the truth, and less than the truth.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

#include <heddle/queue_adapter.hpp>

namespace planted {

// A pop takes the newest of the 65 oldest, so the oldest waits until it is alone.
template <class T>
class window {
 public:
  void push(T value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(value);
  }

  std::optional<T> pop() {
    const std::lock_guard lock(mutex_);
    if (values_.empty()) return std::nullopt;
    const auto taken = values_.begin() + std::min<std::ptrdiff_t>(64, std::ssize(values_) - 1);
    const T value = *taken;
    values_.erase(taken);
    return value;
  }

 private:
  std::mutex mutex_;
  std::deque<T> values_;
};

// A sound backend, but for its claim.
template <class T>
struct boastful : heddle::queue_adapter<window, T> {
  using heddle::queue_adapter<window, T>::queue_adapter;
  static constexpr auto progress = heddle::queue_progress::lock_free;
};

}  // namespace planted
