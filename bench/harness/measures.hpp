// How a workload reports its figures.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <utility>
#include <vector>

#include "bench/harness/metrics.hpp"

namespace heddle::bench {

using wall_clock = std::chrono::steady_clock;

inline double microseconds_between(wall_clock::time_point start, wall_clock::time_point end) {
  return std::chrono::duration<double, std::micro>(end - start).count();
}

void report_rate(benchmark::State& state, const metric& rate, std::int64_t an_iteration);

// The median, and each higher percentile that there are enough samples for.
void report_latencies(benchmark::State& state, const std::vector<double>& microseconds);

// Reports how long the iterations of `body` took, each with one reading of the clock.
template <class Body>
void time_each(benchmark::State& state, Body body) {
  std::vector<double> laps(state.max_iterations);
  auto lap = laps.begin();
  for (auto start = wall_clock::now(); state.KeepRunning(); ++lap) {
    body();
    const auto end = wall_clock::now();
    *lap = microseconds_between(std::exchange(start, end), end);
  }
  report_latencies(state, laps);
}

// The CPU time that a clock has counted since construction, in percent of the real time.
class cpu_meter {
 public:
  explicit cpu_meter(clockid_t clock = CLOCK_PROCESS_CPUTIME_ID) : clock_(clock) {}

  double percent() const;

 private:
  double used_microseconds() const;

  clockid_t clock_;
  double used_at_start_ = used_microseconds();
  wall_clock::time_point start_ = wall_clock::now();
};

}  // namespace heddle::bench
