// Tasks a second. An iteration is a fixed job, timed until its last task has run.
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <thread>
#include <vector>

#include "bench/harness/busy_work.hpp"
#include "bench/harness/metrics.hpp"
#include "bench/workloads/pool.hpp"

namespace heddle::bench {

inline void report_rate(benchmark::State& state, const metric& rate, std::int64_t an_iteration) {
  state.counters[rate.counter] = {static_cast<double>(an_iteration),
                                  benchmark::Counter::kIsIterationInvariantRate};
}

struct burst {
  int producers = 1;
  int workers = 2;
  int tasks_each = 100'000;
  std::size_t bound = 0;  // 0 leaves room for the whole burst.
};

struct capturing_task {
  std::array<std::uint64_t, 6> words{1, 2, 3, 4, 5, 6};

  void operator()() const {
    benchmark::DoNotOptimize(words.front() + words.back());
    count_task();
  }
};
static_assert(sizeof(capturing_task) == 48);

struct microsecond_task {
  std::int64_t steps = busy_steps_a_microsecond();

  void operator()() const {
    do_busy_work(steps);
    count_task();
  }
};

template <class Pool, class Task>
void post_bursts(benchmark::State& state, burst load) {
  const int tasks = load.producers * load.tasks_each;
  const bool blocking = load.bound != 0;
  warm_pool<Pool> warm({load.workers, blocking ? load.bound : tasks, blocking});
  const Task task{};
  const auto produce = [&] {
    if constexpr (requires(Pool& pool) { pool.post_many(1, task); }) {
      warm.pool.post_many(load.tasks_each, task);
    } else {
      post_one_by_one(warm.pool, load.tasks_each, task);
    }
  };
  while (state.KeepRunning()) {
    std::vector<std::jthread> others(load.producers - 1);
    for (auto& other : others) other = std::jthread(produce);
    produce();
    others.clear();
    warm.done.await(tasks);
  }
  report_rate(state, task_rate, tasks);
}

template <class Pool>
void submit_then_get(benchmark::State& state) {
  constexpr int batch = 1000;
  warm_pool<Pool> warm({.backlog = batch});
  std::vector<decltype(warm.pool.submit(answering_task{}))> futures;
  futures.reserve(batch);
  while (state.KeepRunning()) {
    for (int i = 0; i < batch; ++i) futures.push_back(warm.pool.submit(answering_task{}));
    for (auto& future : futures) benchmark::DoNotOptimize(future.get());
    futures.clear();
  }
  warm.done.await(state.iterations() * batch);
  report_rate(state, task_rate, batch);
}

template <class Pool>
struct tree_task {
  Pool* pool;
  int depth;

  void operator()() const {
    if (depth > 0) pool->fork(tree_task{pool, depth - 1}, tree_task{pool, depth - 1});
    count_task();
  }
};

template <class Pool>
void grow_trees(benchmark::State& state) {
  constexpr int depth = 18;
  constexpr int leaves = 1 << depth;
  constexpr int tasks = 2 * leaves - 1;
  warm_pool<Pool> warm({.backlog = leaves});
  while (state.KeepRunning()) {
    warm.pool.post(tree_task<Pool>{&warm.pool, depth});
    warm.done.await(tasks);
  }
  report_rate(state, task_rate, tasks);
}

}  // namespace heddle::bench
