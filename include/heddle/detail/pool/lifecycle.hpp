// Idleness, the two shutdowns, and termination.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

#include <heddle/detail/base/wait_list.hpp>
#include <heddle/detail/pool/worker.hpp>

namespace heddle::detail {

class lifecycle {
 public:
  explicit lifecycle(pool& host) noexcept : host_(host) {}

  bool wait_idle(deadline limit);
  bool await_termination(deadline limit);
  void shutdown() noexcept;
  std::vector<task> shutdown_now();
  void close_down() noexcept;  // the executor's destructor

  // Follows every change that can make the pool idle or end it. Only a pool that terminates
  // releases the lock for a while.
  void settle(pool_lock& lock) noexcept;
  bool is_idleness_awaited() const noexcept { return idle_waiters_.anyone(); }

  // The caller holds the pool's mutex, or something that keeps the pool from being idle.
  void add_guest() noexcept { guests_.fetch_add(1, std::memory_order_relaxed); }
  void remove_guest(participant& self) noexcept;

 private:
  bool is_own_thread() const noexcept;
  bool is_idle(const pool_lock& lock) const noexcept;
  bool drain() noexcept;

  pool& host_;
  const int exceptions_at_birth_ = std::uncaught_exceptions();
  wait_list idle_waiters_;         // the pool's mutex
  wait_list termination_waiters_;  // the pool's mutex
  alignas(writer_spacing) std::atomic<std::size_t> guests_{0};
};

}  // namespace heddle::detail
