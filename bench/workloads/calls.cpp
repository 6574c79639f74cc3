#include "bench/workloads/calls.hpp"

#include <atomic>
#include <stdexcept>
#include <stop_token>
#include <thread>

#include "bench/harness/measures.hpp"
#include "bench/workloads/bursts.hpp"

namespace heddle::bench {
namespace {

constexpr std::int64_t call_batch = 1000;

any_executor started(executor_maker make, options settings = {}) {
  any_executor pool = make({.tasks = call_burst}, std::move(settings));
  pool.prestart();
  return pool;
}

void execute_on(benchmark::State& state, any_executor pool) {
  bursts_through(state, [&](std::int64_t) { pool.execute(empty_task{}); });
}

void time_any_executor(benchmark::State& state, executor_maker make) {
  execute_on(state, started(make));
}

void time_hooks(benchmark::State& state, executor_maker make) {
  execute_on(state,
             started(make, {.before_task = [] {}, .after_task = [](const std::exception_ptr&) {}}));
}

void time_polled(benchmark::State& state, executor_maker make) {
  const auto pool = started(make);
  const std::jthread monitor([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      benchmark::DoNotOptimize(pool.stats());
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  });
  execute_on(state, pool);
}

void time_try_execute(benchmark::State& state, executor_maker make) {
  auto pool = started(make);
  bursts_through(state, [&](std::int64_t) {
    while (!pool.try_execute(empty_task{})) std::this_thread::yield();
  });
}

void time_stop_tokens(benchmark::State& state, executor_maker make) {
  auto pool = started(make);
  bursts_through(state, [&](std::int64_t) {
    pool.execute([](const std::stop_token& stop) {
      if (!stop.stop_requested()) count_task();
    });
  });
}

void time_priorities(benchmark::State& state, executor_maker make) {
  auto pool = started(make);
  time_prioritised(state, [&](int level) { pool.execute(empty_task{}, priority{level}); });
}

template <class Task>
void submit_all(any_executor& pool, Task task, std::vector<future<int>>& futures) {
  futures.clear();
  for (std::int64_t i = 0; i < call_batch; ++i) futures.push_back(pool.submit(task));
}

template <class Task>
void time_futures_of(benchmark::State& state, executor_maker make, Task task) {
  auto pool = started(make);
  std::vector<future<int>> futures;
  while (state.KeepRunning()) {
    submit_all(pool, task, futures);
    for (const auto& result : futures) result.wait();
  }
  report_rate(state, task_rate, call_batch);
}

void time_stoppable_futures(benchmark::State& state, executor_maker make) {
  time_futures_of(state, make,
                  [](const std::stop_token& stop) { return stop.stop_requested() ? 0 : 1; });
}

void time_exceptions(benchmark::State& state, executor_maker make) {
  time_futures_of(state, make, []() -> int { throw std::runtime_error("as planned"); });
}

void time_invoke_all(benchmark::State& state, executor_maker make) {
  tally done;
  auto pool = started(make);
  const std::vector<answering_task> tasks(call_batch);
  while (state.KeepRunning()) benchmark::DoNotOptimize(pool.invoke_all(tasks));
  done.await(state.iterations() * call_batch);
  report_rate(state, task_rate, call_batch);
}

void time_invoke_any(benchmark::State& state, executor_maker make) {
  auto pool = started(make);
  const std::vector<answering_task> tasks(8);
  time_each(state, [&] { benchmark::DoNotOptimize(pool.invoke_any(tasks)); });
}

// A task that runs until it is asked to stop. Returns once it has started.
future<void> occupy_worker(any_executor& pool) {
  std::atomic<bool> running{false};
  auto result = pool.submit([&running](const std::stop_token& stop) {
    running = true;
    while (!stop.stop_requested()) std::this_thread::yield();
  });
  while (!running) std::this_thread::yield();
  return result;
}

void time_cancel_queued(benchmark::State& state, executor_maker make) {
  auto pool = started(make, {.core_workers = 1});
  std::vector<future<int>> futures;
  while (state.KeepRunning()) {
    const auto obstacle = occupy_worker(pool);
    submit_all(pool, answering_task{}, futures);
    for (const auto& result : futures) {
      if (!result.cancel()) throw std::runtime_error("a queued task could not be cancelled");
    }
    obstacle.cancel();
    pool.wait_idle();
  }
  report_rate(state, task_rate, call_batch);
}

void time_cancel_running(benchmark::State& state, executor_maker make) {
  auto pool = started(make);
  time_each(state, [&] {
    const auto result = occupy_worker(pool);
    result.cancel();
    result.wait();
  });
}

void time_wait_idle(benchmark::State& state, executor_maker make) {
  tally done;
  auto pool = started(make);
  time_each(state, [&] {
    pool.execute(empty_task{});
    pool.wait_idle();
  });
  done.await(state.iterations());
}

void time_stats(benchmark::State& state, executor_maker make) {
  const auto pool = started(make);
  while (state.KeepRunning()) benchmark::DoNotOptimize(pool.stats());
  report_rate(state, call_rate, 1);
}

}  // namespace

std::vector<workload> call_workloads(executor_maker make) {
  std::vector<workload> all;
  const auto add = [&](const char* name, void (*run)(benchmark::State&, executor_maker)) {
    all.push_back({name, [=](benchmark::State& state) { run(state, make); }});
  };
  add("any-executor", time_any_executor);
  add("try-execute", time_try_execute);
  add("hooks", time_hooks);
  add("priorities", time_priorities);
  add("stop-token", time_stop_tokens);
  add("stop-token-futures", time_stoppable_futures);
  add("exceptions", time_exceptions);
  add("invoke-all", time_invoke_all);
  add("invoke-any", time_invoke_any);
  add("cancel-queued", time_cancel_queued);
  add("cancel-running", time_cancel_running);
  add("wait-idle", time_wait_idle);
  add("stats", time_stats);
  add("stats-polled", time_polled);
  return all;
}

}  // namespace heddle::bench
