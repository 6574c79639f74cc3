// What one task costs a pool that has little else to do: in time, and in CPU.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <ctime>
#include <thread>
#include <vector>

#include "bench/harness/metrics.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/workloads/pool.hpp"

namespace heddle::bench {

using wall_clock = std::chrono::steady_clock;

inline double microseconds_between(wall_clock::time_point start, wall_clock::time_point end) {
  return std::chrono::duration<double, std::micro>(end - start).count();
}

// The microseconds that each iteration took, one reading of the clock included.
template <class Body>
std::vector<double> time_each(benchmark::State& state, Body body) {
  std::vector<double> laps(state.max_iterations);
  auto lap = laps.begin();
  for (auto start = wall_clock::now(); state.KeepRunning(); ++lap) {
    body();
    const auto end = wall_clock::now();
    *lap = microseconds_between(std::exchange(start, end), end);
  }
  return laps;
}

template <class Pool>
void round_trips(benchmark::State& state) {
  warm_pool<Pool> warm({});
  const auto laps =
      time_each(state, [&] { benchmark::DoNotOptimize(warm.pool.submit(answering_task{}).get()); });
  warm.done.await(state.iterations());
  state.counters[median_latency.counter] = median(laps);
  state.counters[tail_latency.counter] = quantile(laps, 0.99);
}

template <class Pool>
void wake_after_idle(benchmark::State& state) {
  constexpr std::chrono::milliseconds idle(2);
  warm_pool<Pool> warm({});
  std::vector<double> delays;
  std::this_thread::sleep_for(idle);
  while (state.KeepRunning()) {
    wall_clock::time_point started;
    const auto posted = wall_clock::now();
    warm.pool.post([&started] {
      started = wall_clock::now();
      count_task();
    });
    std::this_thread::sleep_for(idle);
    warm.done.await(1);
    delays.push_back(microseconds_between(posted, started));
  }
  state.counters[median_latency.counter] = median(delays);
}

template <class Pool>
void build_run_join(benchmark::State& state) {
  tally done;
  const auto laps = time_each(state, [&] {
    Pool pool({});
    benchmark::DoNotOptimize(pool.submit(answering_task{}).get());
  });
  done.await(state.iterations());
  state.counters[median_latency.counter] = median(laps);
}

// The whole process is charged, so the producer's own sleeping is in every contender's figure.
template <class Pool>
void trickle(benchmark::State& state) {
  constexpr std::chrono::milliseconds period(1);
  warm_pool<Pool> warm({.backlog = 65'536});
  std::this_thread::sleep_for(2 * period);  // Spinning left from the warm-up is not charged.
  const auto cpu_start = std::clock();
  const auto start = wall_clock::now();
  for (auto due = start + period; state.KeepRunning(); due += period) {
    warm.pool.post(empty_task{});
    std::this_thread::sleep_until(due);
  }
  const double cpu_us = 1e6 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  state.counters[cpu_share.counter] = 100 * cpu_us / microseconds_between(start, wall_clock::now());
  warm.done.await(state.iterations());
}

}  // namespace heddle::bench
