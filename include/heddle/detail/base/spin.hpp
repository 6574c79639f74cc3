// The ways to wait without sleeping. None of them yields: beside a busy process, a yield gives away
// the rest of a time slice, which is a thousand times what it was meant to save.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include <heddle/detail/base/cpu.hpp>
#include <heddle/detail/base/os.hpp>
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

// The shortest sleep. It is no cancellation point, since its callers cannot be unwound.
inline void nap() noexcept {
  const bool was_allowed = os::allow_cancellation(false);
  std::this_thread::sleep_for(std::chrono::microseconds(20));
  os::allow_cancellation(was_allowed);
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
// can travel, joining in only slows them, so this leaves them to it, and its CPU to others. Returns
// whether it did.
[[gnu::cold, gnu::noinline]] inline bool step_aside(
    const std::atomic<std::uint64_t>& position) noexcept {
  constexpr std::uint64_t fast_stream = 16;  // in a microsecond
  const std::uint64_t before = position.load(std::memory_order_relaxed);
  relax_for(std::chrono::microseconds(1));
  const bool is_fast = position.load(std::memory_order_relaxed) - before >= fast_stream;
  if (is_fast) nap();
  return is_fast;
}

// `step_aside` for a loop that retries. The attempts of dozens of losers keep the line travelling,
// so that the stream is never fast and each attempt makes the others fail. A loss soon after the
// last therefore doubles a thread's time away, up to a nap, and any other halves it. That time
// outlasts a win, since a crowd that then began afresh would still jam the line.
class crowd_backoff {
 public:
  [[gnu::cold, gnu::noinline]] void pause(const std::atomic<std::uint64_t>& position,
                                          bool has_not_won_since) noexcept {
    const auto since = clock::now() - came_back_;
    const int change = has_not_won_since || since < soon ? 1 : -1;
    doublings_ = since > long_ago ? 0 : std::clamp(doublings_ + change, 0, doublings_to_nap);
    if (doublings_ == doublings_to_nap) {
      nap();
    } else if (!step_aside(position) && doublings_ != 0) {
      relax_for(std::chrono::microseconds((1 << doublings_) - 1));
    }
    came_back_ = clock::now();
  }

 private:
  static constexpr std::chrono::nanoseconds soon{1'500};
  static constexpr std::chrono::milliseconds long_ago{1};
  static constexpr int doublings_to_nap = 6;

  int doublings_ = 0;  // of a microsecond
  deadline came_back_{};
};

// While another thread is within a few instructions of finishing a step. If that takes long, the
// other was preempted and may need this CPU.
class straggler_backoff {
 public:
  [[gnu::noinline]] void pause() noexcept {
    if (pauses_ < 8 && os::has_several_cpus()) return relax(4 << pauses_++);
    nap();
  }

 private:
  int pauses_ = 0;
};

// Spins before a sleep, for as long as that has lately paid. A long spin is tried only after a
// short wait, and ever more rarely while it fails: it cannot succeed if the thread that it waits
// for needs this CPU, and then it makes each wait look as if a little more would have done.
class adaptive_spin {
 public:
  template <class Ready>
  bool spin(Ready ready, deadline limit = never) noexcept {
    if (!os::has_several_cpus()) return ready();
    began_ = clock::now();
    const deadline end = std::min(limit, began_ + (is_long_ ? longest : shortest));
    for (deadline now = began_; now < end; now = clock::now()) {
      if (ready()) {
        if (is_long_ && now - began_ > shortest) penalty_ /= 2;
        return true;
      }
      relax(1);
    }
    return ready();
  }

  bool is_long() const noexcept { return is_long_; }

  // To be called after the sleep that followed a failed spin. If the waker is known to have had
  // another CPU, the wait would have been no longer for spinning through it.
  void woke(bool from_other_cpu = false) noexcept {
    const auto waited = clock::now() - began_;
    if (is_long_) {
      short_spins_left_ = penalty_;
      penalty_ = std::min(4 * penalty_ + 1, 1023);
    } else if (from_other_cpu && waited < longest) {
      short_spins_left_ /= 4;
    } else if (short_spins_left_ != 0) {
      --short_spins_left_;
    }
    is_long_ = short_spins_left_ == 0 && waited < 2 * longest;
  }

 private:
  static constexpr std::chrono::nanoseconds shortest{1'000};
  static constexpr std::chrono::nanoseconds longest{50'000};  // outlasts a peer's wake-up

  deadline began_{};
  bool is_long_ = false;
  int penalty_ = 0;
  int short_spins_left_ = 0;
};

}  // namespace heddle::detail
