// A thread has a seat in a pool while it runs user code for it: a worker all its life, and any
// other thread while it runs, cancels, evicts or hands back a task. Such a thread must not wait for
// that pool, and counts in its own seat so that no counter is shared.
#pragma once

#include <atomic>
#include <cstdint>

namespace heddle::detail {

class job_owner;

// One thread writes it at a time, and any may read it.
class local_counter {
 public:
  std::uint64_t value() const noexcept { return value_.load(std::memory_order_relaxed); }
  void add(std::uint64_t amount = 1) noexcept { set(value() + amount); }
  void subtract() noexcept { set(value() - 1); }

 private:
  void set(std::uint64_t count) noexcept { value_.store(count, std::memory_order_relaxed); }

  std::atomic<std::uint64_t> value_{0};
};

struct seat {
  local_counter begun;
  local_counter completed;
  local_counter failed;
  local_counter dead_entries;  // its share of the pool's count, modulo 2^64
  bool is_worker = false;
  seat* older = nullptr;  // the pool's mutex
  seat* newer = nullptr;  // the pool's mutex
};

// Marks this thread as seated for a scope. Scopes nest, since a task may use other pools.
class seated_scope {
 public:
  seated_scope(const job_owner& owner, seat& place) noexcept
      : owner_(&owner), place_(&place), outer_(innermost) {
    innermost = this;
  }
  seated_scope(const seated_scope&) = delete;
  seated_scope& operator=(const seated_scope&) = delete;
  ~seated_scope() { innermost = outer_; }

  // This thread's seat in that pool, which need not exist any more; or null.
  static seat* find(const job_owner* owner) noexcept {
    for (const seated_scope* scope = innermost; scope != nullptr; scope = scope->outer_) {
      if (scope->owner_ == owner) return scope->place_;
    }
    return nullptr;
  }

  static bool anywhere() noexcept { return innermost != nullptr; }

 private:
  // One for the process, also when shared libraries hide their symbols.
  [[gnu::visibility(
      "default")]] static inline constinit thread_local const seated_scope* innermost = nullptr;

  const job_owner* owner_;
  seat* place_;
  const seated_scope* outer_;
};

}  // namespace heddle::detail
