// The list of workloads for pools.
#pragma once

#include <vector>

#include "bench/harness/contenders.hpp"
#include "bench/workloads/latency.hpp"
#include "bench/workloads/throughput.hpp"

namespace heddle::bench {

template <class Pool, class Task, burst Load>
void bursts_of(benchmark::State& state) {
  post_bursts<Pool, Task>(state, Load);
}

template <class Pool>
std::vector<workload> pool_workloads() {
  std::vector<workload> all{
      {"empty-1p1w", bursts_of<Pool, empty_task, burst{.workers = 1}>},
      {"empty-1p2w", bursts_of<Pool, empty_task, burst{}>},
      {"empty-4p4w", bursts_of<Pool, empty_task, burst{.producers = 4, .workers = 4}>},
      {"capture-48", bursts_of<Pool, capturing_task, burst{}>},
      {"futures", submit_then_get<Pool>},
      {"tree", grow_trees<Pool>},
      {"work-1us", bursts_of<Pool, microsecond_task, burst{.tasks_each = 10'000}>},
      {"round-trip", round_trips<Pool>},
      {"wake", wake_after_idle<Pool>},
      {"lifecycle", build_run_join<Pool>},
      {"trickle", trickle<Pool>},
  };
  if constexpr (Pool::can_block) {
    all.push_back({"block-1024", bursts_of<Pool, empty_task, burst{.bound = 1024}>});
  }
  return all;
}

}  // namespace heddle::bench
