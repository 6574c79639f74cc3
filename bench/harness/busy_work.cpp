#include "bench/harness/busy_work.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>

namespace heddle::bench {

// Out of line, so that the code calibrated is the code that tasks run.
[[gnu::noinline]] void do_busy_work(std::int64_t steps) {
  std::uint64_t value = 3;
  for (std::int64_t step = 0; step < steps; ++step) value = value * value + 1;
  benchmark::DoNotOptimize(value);
}

std::int64_t busy_steps(std::int64_t nanoseconds) {
  static const std::int64_t a_millisecond = [] {
    constexpr std::int64_t steps = 100'000;
    auto quickest = std::chrono::steady_clock::duration::max();
    for (int attempt = 0; attempt < 50; ++attempt) {
      const auto start = std::chrono::steady_clock::now();
      do_busy_work(steps);
      quickest = std::min(quickest, std::chrono::steady_clock::now() - start);
    }
    return std::chrono::milliseconds(steps) / quickest;
  }();
  return a_millisecond * nanoseconds / 1'000'000;
}

}  // namespace heddle::bench
