// What a workload can report. The counters' names are part of the format of saved results.
#pragma once

#include <array>

namespace heddle::bench {

inline constexpr int result_format_version = 1;

struct metric {
  const char* counter;
  const char* title;
  double scale;  // From the counter to the title's unit.
  bool more_is_better;
};

inline constexpr metric task_rate{"tasks_per_second", "Million tasks a second", 1e-6, true};
inline constexpr metric median_latency{"p50_us", "Microseconds, p50", 1, false};
inline constexpr metric tail_latency{"p99_us", "Microseconds, p99", 1, false};
inline constexpr metric cpu_share{"cpu_percent", "Percent of one CPU", 1, false};
inline constexpr metric item_rate{"items_per_second", "Million items a second", 1e-6, true};

inline constexpr std::array all_metrics{task_rate, median_latency, tail_latency, cpu_share,
                                        item_rate};

inline constexpr const char* probe_before_counter = "probe_before_ns";
inline constexpr const char* probe_after_counter = "probe_after_ns";

}  // namespace heddle::bench
