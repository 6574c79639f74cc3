// The ways to wait without sleeping.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include <heddle/detail/cpu.hpp>
#include <heddle/detail/os.hpp>
#include <heddle/timeout.hpp>

namespace heddle::detail {

inline void relax(int rounds) noexcept {
  for (int round = 0; round < rounds; ++round) cpu_relax();
}

inline void relax_for(std::chrono::nanoseconds span) noexcept {
  const deadline end = clock::now() + span;
  do {
    relax(4);
  } while (clock::now() < end);
}

// After a lost compare-and-swap: leaves the cache line to the winner for a while.
class contention_backoff {
 public:
  void pause() noexcept {
    relax(rounds_);
    rounds_ = std::min(rounds_ * 4, 512);
  }

 private:
  int rounds_ = 8;
};

// The same, where `position` counts the winners' operations. If they come faster than a cache line
// can travel, joining in only slows them, so this stays away longer and offers its CPU.
[[gnu::cold, gnu::noinline]] inline void give_way(
    const std::atomic<std::uint64_t>& position) noexcept {
  const std::uint64_t before = position.load(std::memory_order_relaxed);
  relax(40);
  if (position.load(std::memory_order_relaxed) - before < 6) return;
  std::this_thread::yield();
  relax_for(std::chrono::microseconds(10));
}

// While another thread is within a few instructions of finishing a step, unless it was preempted.
class straggler_backoff {
 public:
  [[gnu::noinline]] void pause() noexcept {
    ++pauses_;
    if (pauses_ <= 2) {
      relax(8 * pauses_);
    } else if (pauses_ <= 200) {
      std::this_thread::yield();
    } else {
      // A yield never reaches a thread of lower priority.
      --pauses_;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

 private:
  int pauses_ = 0;
};

// Spins before a sleep, for as long as that has lately paid: a waiter whose waits are short spins
// through them, and one whose waits are long hardly spins.
class adaptive_spin {
 public:
  template <class Ready>
  bool spin(Ready ready, deadline limit = never) noexcept {
    last_look_ = began_ = clock::now();
    if (!os::has_several_cpus()) return ready();
    const deadline end = std::min(limit, began_ + budget_);
    for (; last_look_ < end; last_look_ = clock::now()) {
      if (ready()) return true;
      // The thread that it waits for may need this CPU.
      if (last_look_ - began_ < before_yielding) {
        relax(1);
      } else {
        std::this_thread::yield();
      }
    }
    return ready();
  }

  deadline last_look() const noexcept { return last_look_; }

  // To be called after the sleep that followed a failed spin.
  void woke() noexcept {
    const bool near_miss = clock::now() - began_ < 2 * longest;
    budget_ = near_miss ? longest : std::max(budget_ / 4, shortest);
  }

 private:
  static constexpr std::chrono::nanoseconds shortest{1'000};
  static constexpr std::chrono::nanoseconds before_yielding{2'000};
  static constexpr std::chrono::nanoseconds longest{50'000};  // outlasts a peer's wake-up

  std::chrono::nanoseconds budget_{4'000};
  deadline began_{};
  deadline last_look_{};
};

// For the waits of a thread that has no other place to keep its history.
inline constinit thread_local adaptive_spin this_thread_spin;

}  // namespace heddle::detail
