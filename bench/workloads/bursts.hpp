// Bursts of empty tasks, for the calls that only some pools have.
#pragma once

#include <cstdint>

#include "bench/harness/measures.hpp"
#include "bench/workloads/tasks.hpp"

namespace heddle::bench {

inline constexpr std::int64_t call_burst = 100'000;
inline constexpr int priority_levels = 16;

template <class Post>
void bursts_through(benchmark::State& state, Post post) {
  tally done;
  while (state.KeepRunning()) {
    for (std::int64_t index = 0; index < call_burst; ++index) post(index);
    done.await(call_burst);
  }
  report_rate(state, task_rate, call_burst);
}

// Calls `post(level)`, with each level from 0 in a mixed order.
template <class Post>
void time_prioritised(benchmark::State& state, Post post) {
  bursts_through(state,
                 [&](std::int64_t index) { post(static_cast<int>(index * 7 % priority_levels)); });
}

}  // namespace heddle::bench
