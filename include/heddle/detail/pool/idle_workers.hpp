// A worker is busy, a searcher (idle, but awake or woken) or a sleeper. No work waits while one
// sleeps, because every step below is seq_cst, or is made under the lock of the work concerned:
//
//   P  After a push, a submitter wakes a sleeper unless there is a searcher.
//   S1 A searcher that has found work stops being one, and then does as in P if work remains.
//   S2 A searcher that gives up stops being one, enlists as a sleeper, and then looks for work once
//      more.
//
// If P sees no sleeper, a later S2 sees the push. If P sees a searcher, that one's S1 or S2 comes
// later and sees the push. Busy workers are never relied on, since a task may block.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

#include <heddle/detail/base/wait_list.hpp>
#include <heddle/detail/pool/worker.hpp>

namespace heddle::detail {

class idle_workers {
 public:
  explicit idle_workers(pool& host) noexcept;

  bool has_sleeper() const noexcept { return sleepers_.anyone(); }
  std::size_t sleepers() const noexcept { return sleepers_.size(); }
  std::size_t count() const noexcept { return searchers_.load() + sleepers_.size(); }
  bool needs_searcher() const noexcept { return has_sleeper() && searchers_.load() == 0; }

  void signal_work() noexcept {  // P
    if (needs_searcher()) [[unlikely]] {
      wake_searcher();
    }
  }

  // A thread from outside that makes a fork-join call needs a CPU too. So where the workers fill
  // the CPUs, one of them waits in reserve: forks do not wake it, and it looks again by a timer.
  bool are_sleepers_in_reserve() const noexcept {
    // audit: a step of P; a count that is out of date could leave a fork beside a sleeper
    const std::size_t in_reserve = in_reserve_.load();
    return in_reserve != 0 && in_reserve >= sleepers();
  }

  bool sees_work(bool counts_forks = true) const noexcept;

  // False if the worker has left the pool. Otherwise it is a searcher, or has been handed a task.
  bool await_work(worker& self) noexcept;

  void set_searcher(worker& self, bool searching) noexcept;
  // S1, and the same duty of a worker that leaves.
  void end_search(worker& self) noexcept;

  // There is a sleeper. Releases the lock.
  void hand_off(pool_lock& lock, task& work) noexcept;
  void wake_all(pool_lock& lock) noexcept;

  void after_fork() noexcept;

 private:
  static constexpr std::chrono::microseconds time_in_reserve{500};

  bool is_displaced() const noexcept;
  void leave_chain_to_other(worker& self, deadline idle_before) noexcept;
  worker& sleeper_to_wake(const pool_lock& lock, int wakers_cpu) const noexcept;
  [[gnu::cold]] void wake_searcher() noexcept;
  bool spin(worker& self, function_ref<bool()> ready, deadline limit, bool& has_spun) noexcept;
  void sleep(pool_lock& lock, worker& self, bool has_spun, bool in_reserve) noexcept;
  void trim_heap_if_due(worker& self) noexcept;

  pool& host_;
  const std::size_t spinner_limit_;  // each spinner takes the lines that submitters write
  wait_list sleepers_;               // the pool's mutex

  alignas(writer_spacing) std::atomic<std::size_t> searchers_{0};
  std::atomic<std::size_t> spinners_{0};
  std::atomic<std::size_t> in_reserve_{0};
};

}  // namespace heddle::detail
