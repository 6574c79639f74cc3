// What a workload can report. The counters' names are part of the format of saved results.
#pragma once

#include <array>

namespace heddle::bench {

inline constexpr int result_format_version = 1;

struct metric {
  const char* counter;
  const char* title;
  const char* unit;
  double scale;  // From the counter to the unit.
  bool more_is_better;
  double resolution;  // In ratios, a smaller figure counts as this one.
};

inline constexpr metric task_rate{
    "tasks_per_second", "Million tasks a second", "M tasks/s", 1e-6, true, 1e-9};
inline constexpr metric call_rate{
    "calls_per_second", "Million calls a second", "M calls/s", 1e-6, true, 1e-9};
inline constexpr metric item_rate{
    "items_per_second", "Million items a second", "M items/s", 1e-6, true, 1e-9};
inline constexpr metric median_latency{"p50_us", "Microseconds, p50", "p50 us", 1, false, 0.01};
inline constexpr metric p90_latency{"p90_us", "Microseconds, p90", "p90 us", 1, false, 0.01};
inline constexpr metric tail_latency{"p99_us", "Microseconds, p99", "p99 us", 1, false, 0.01};
inline constexpr metric p999_latency{"p999_us", "Microseconds, p99.9", "p99.9 us", 1, false, 0.01};
inline constexpr metric cpu_share{"cpu_percent", "Percent of one CPU", "% CPU", 1, false, 0.05};
inline constexpr metric task_memory{
    "bytes_per_task", "Bytes for each queued task", "bytes/task", 1, false, 1};
inline constexpr metric fairness{
    "fairness_percent", "Slowest thread, in percent of the fastest", "% of fastest", 1, true, 1};

inline constexpr std::array tabled_metrics{&task_rate,    &call_rate, &item_rate,   &median_latency,
                                           &tail_latency, &cpu_share, &task_memory, &fairness};

struct percentile {
  const metric* latency;
  int one_in;  // So many samples hold one that is slower.
};
inline constexpr std::array<percentile, 4> percentiles{
    {{&median_latency, 2}, {&p90_latency, 10}, {&tail_latency, 100}, {&p999_latency, 1000}}};

inline constexpr const char* probe_before_counter = "probe_before_ns";
inline constexpr const char* probe_after_counter = "probe_after_ns";

}  // namespace heddle::bench
