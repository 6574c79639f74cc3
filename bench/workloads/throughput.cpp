// Tasks a second. An iteration is a fixed job, timed until its last task has run.

#include <barrier>
#include <bit>
#include <thread>
#include <vector>

#include "bench/workloads/jobs.hpp"
#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {

void post_bursts(benchmark::State& state, const pool_maker& make, const load& what) {
  warm_pool pool(make, what);
  std::barrier together(what.producers);
  const auto produce = [&] {
    together.arrive_and_wait();
    pool->post_many(what, what.tasks / what.producers);
    together.arrive_and_wait();
  };
  std::vector<std::jthread> others(what.producers - 1);
  for (auto& other : others) {
    other = std::jthread([&, bursts = state.max_iterations] {
      for (auto left = bursts; left > 0; --left) produce();
    });
  }

  busy_steps(what.task_ns);  // The calibration is not timed.
  std::int64_t ran = 0;
  while (state.KeepRunning()) {
    produce();
    ran += pool.await(what.tasks);
  }
  state.counters[task_rate.counter] = {static_cast<double>(ran), benchmark::Counter::kIsRate};
  if (what.may_drop()) report_rate(state, call_rate, what.tasks);
}

void fill_then_drain(benchmark::State& state, const pool_maker& make, const load& what) {
  worker_gate gate;
  warm_pool pool(make, what);
  while (state.KeepRunning()) {
    gate.close(pool, what.workers);
    pool->post_many(what, what.tasks);
    gate.open();
    pool.await(what.tasks + what.workers);
  }
  report_rate(state, task_rate, what.tasks);
}

void submit_batches(benchmark::State& state, const pool_maker& make, const load& what) {
  warm_pool pool(make, what);
  while (state.KeepRunning()) pool->submit_then_get(what.tasks);
  pool.await(state.iterations() * what.tasks);
  report_rate(state, task_rate, what.tasks);
}

void grow_trees(benchmark::State& state, const pool_maker& make, const load& what) {
  const int depth = std::countr_one(static_cast<std::uint64_t>(what.tasks)) - 1;
  warm_pool pool(make, what);
  while (state.KeepRunning()) {
    pool->post_tree(depth);
    pool.await(what.tasks);
  }
  report_rate(state, task_rate, what.tasks);
}

void time_item_bursts(benchmark::State& state, const std::string& contender, const load& what,
                      const item_mover& push, const item_mover& pop) {
  const auto items_each = static_cast<std::uint64_t>(what.tasks / what.producers);
  std::vector<traffic> pairs(what.producers);
  tally done;
  while (state.KeepRunning()) {
    std::vector<std::jthread> threads;
    for (auto& pair : pairs) {
      threads.emplace_back([&] { pair.popped.add(pop(items_each)); });
      threads.emplace_back([&] { pair.pushed.add(push(items_each)); });
    }
    done.await(what.tasks);
  }
  require_balance(what.name + '/' + contender, total_of(pairs));
  report_rate(state, item_rate, what.tasks);
}

}  // namespace heddle::bench
