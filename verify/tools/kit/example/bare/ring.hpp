// A bounded queue after Dmitry Vyukov's. A call claims a position, and each cell says for which
// position it is ready.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace example {

template <class T>
class ring {
 public:
  explicit ring(std::size_t size) : cells_(size) {
    for (std::size_t index = 0; index < size; ++index) {
      cells_[index].ready_for.store(index, std::memory_order_relaxed);
    }
  }

  bool try_push(T value) {
    std::size_t position = 0;
    cell* const free = claim(pushes_, 0, position);
    if (free == nullptr) return false;
    free->value = value;
    free->ready_for.store(position + 1, std::memory_order_release);
    return true;
  }

  bool try_pop(T& value) {
    std::size_t position = 0;
    cell* const full = claim(pops_, 1, position);
    if (full == nullptr) return false;
    value = full->value;
    full->ready_for.store(position + cells_.size(), std::memory_order_release);
    return true;
  }

 private:
  struct cell {
    std::atomic<std::size_t> ready_for;
    T value;
  };

  cell* claim(std::atomic<std::size_t>& next, std::size_t lead, std::size_t& position) {
    for (;;) {
      position = next.load(std::memory_order_relaxed);
      cell& found = cells_[position & (cells_.size() - 1)];
      const std::size_t ready_for = found.ready_for.load(std::memory_order_acquire);
      if (static_cast<std::ptrdiff_t>(ready_for - (position + lead)) < 0) return nullptr;
      if (ready_for != position + lead) continue;
      if (next.compare_exchange_weak(position, position + 1, std::memory_order_relaxed))
        return &found;
    }
  }

  std::vector<cell> cells_;
  alignas(128) std::atomic<std::size_t> pushes_{0};
  alignas(128) std::atomic<std::size_t> pops_{0};
};

}  // namespace example
