#include "bench/harness/measures.hpp"

#include "bench/harness/statistics.hpp"

namespace heddle::bench {

void report_rate(benchmark::State& state, const metric& rate, std::int64_t an_iteration) {
  state.counters[rate.counter] = {static_cast<double>(an_iteration),
                                  benchmark::Counter::kIsIterationInvariantRate};
}

void report_latencies(benchmark::State& state, const std::vector<double>& microseconds) {
  for (const auto& [latency, one_in] : percentiles) {
    if (latency != &median_latency && std::ssize(microseconds) < one_in) return;
    state.counters[latency->counter] = quantile(microseconds, 1 - 1.0 / one_in);
  }
}

double cpu_meter::percent() const {
  const double used = used_microseconds() - used_at_start_;
  return 100 * used / microseconds_between(start_, wall_clock::now());
}

double cpu_meter::used_microseconds() const {
  timespec used{};
  clock_gettime(clock_, &used);
  return 1e6 * static_cast<double>(used.tv_sec) + 1e-3 * static_cast<double>(used.tv_nsec);
}

}  // namespace heddle::bench
