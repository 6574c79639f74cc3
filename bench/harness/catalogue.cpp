#include "bench/harness/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace heddle::bench {
namespace {

constexpr std::int64_t millisecond = 1'000'000;

std::string span_name(std::int64_t ns) {
  return ns % 1000 == 0 && ns > 0 ? fmt::format("{}us", ns / 1000) : fmt::format("{}ns", ns);
}

std::string count_name(std::int64_t count) {
  return count < 1'000'000 ? fmt::format("{}k", count / 1000)
                           : fmt::format("{}m", count / 1'000'000);
}

load burst_named(std::string name, load burst) {
  std::int64_t tasks = std::int64_t{100'000} * std::min(burst.producers, 4);
  if (burst.task_ns > 0) {
    const std::int64_t rounds = std::max<std::int64_t>(5 * millisecond / burst.task_ns, 4);
    tasks = std::min(tasks, rounds * burst.workers);
  }
  // A bound that the burst never reaches would not be measured.
  if (burst.bounded()) tasks = std::max(tasks, 2 * burst.capacity);
  burst.tasks = std::max<std::int64_t>(tasks / burst.producers, 1) * burst.producers;
  burst.name = std::move(name);
  return burst;
}

load empty_tasks(int producers, int workers) {
  return burst_named(fmt::format("empty-{}p{}w", producers, workers),
                     {.producers = producers, .workers = workers});
}

load capturing(int bytes) {
  return burst_named(fmt::format("capture-{}", bytes), {.capture_bytes = bytes});
}

load working(std::int64_t ns) { return burst_named("work-" + span_name(ns), {.task_ns = ns}); }

load bounded_by(std::int64_t capacity, policy on_full) {
  return burst_named(fmt::format("{}-{}", policy_names[static_cast<int>(on_full)], capacity),
                     {.capacity = capacity, .on_full = on_full});
}

load steady_rate(std::int64_t a_second) {
  return {.name = "steady-" + count_name(a_second),
          .kind = job::steady,
          .tasks = std::max<std::int64_t>(a_second / 25, 1000),
          .period_ns = 1000 * millisecond / a_second};
}

load raw_queue(int pairs) {
  return {.name = fmt::format("queue-{0}p{0}c", pairs),
          .kind = job::raw_queue,
          .producers = pairs,
          .workers = pairs,
          .tasks = std::int64_t{200'000} * pairs};
}

load trial_named(const std::string& name, job kind, int producers, int consumers,
                 std::int64_t delay_ns) {
  return {.name = delay_ns > 0 ? name + '-' + span_name(delay_ns) : name,
          .kind = kind,
          .producers = producers,
          .workers = consumers,
          .task_ns = delay_ns,
          // Shares are even only over many time slices.
          .period_ns = (kind == job::queue_fairness ? 50 : 10) * millisecond};
}

void add_once(std::vector<load>& all, load another) {
  if (std::ranges::count(all, another.name, &load::name) == 0) all.push_back(std::move(another));
}

void add_thread_sweep(std::vector<load>& all, int most) {
  for (int threads = 1; threads < 2 * most; threads *= 2) {
    const int capped = std::min(threads, most);
    add_once(all, empty_tasks(1, capped));
    add_once(all, empty_tasks(capped, capped));
  }
}

constexpr int fib_size = 28;

load forked_fib() { return {.name = "fork-fib", .kind = job::fib, .size = fib_size}; }
load forked_queens() { return {.name = "fork-queens", .kind = job::queens, .size = 12}; }

load sleeping_leaves(int workers) {
  return {.name = fmt::format("fork-sleep-{}w", workers),
          .kind = job::leaves,
          .workers = workers,
          .size = 4 * workers,
          .period_ns = millisecond};
}

std::vector<load> fork_join_set() {
  return {
      forked_fib(),
      {.name = "fork-fib-groups", .kind = job::fib_by_groups, .size = fib_size},
      {.name = "fork-fib-coroutines", .kind = job::fib_by_coroutines, .size = fib_size},
      forked_queens(),
      {.name = "fork-uneven-sum", .kind = job::uneven_sum, .size = 500'000},
      {.name = "fork-ten-children", .kind = job::ten_children, .size = 1'000'000},
      {.name = "fork-tree-sum", .kind = job::tree_sum, .size = (1 << 20) - 1},
      {.name = "fork-merge-sort", .kind = job::merge_sort, .size = 1 << 18},
      {.name = "fork-matrix", .kind = job::matrix_product, .size = 256},
      {.name = "fork-two-leaves", .kind = job::leaves, .size = 2, .task_ns = millisecond},
      sleeping_leaves(16),
      sleeping_leaves(64),
      {.name = "fork-comb", .kind = job::comb, .size = 1000, .task_ns = 1000},
      {.name = "fork-outside", .kind = job::outside_calls, .size = 1000, .task_ns = 1000},
  };
}

std::vector<load> quick_set() {
  return {
      empty_tasks(1, 1),
      empty_tasks(1, 2),
      empty_tasks(4, 4),
      capturing(48),
      {.name = "futures", .kind = job::futures, .tasks = 1000},
      {.name = "tree", .kind = job::tree, .tasks = (1 << 19) - 1},
      forked_fib(),
      forked_queens(),
      working(1000),
      bounded_by(1024, policy::block),
      {.name = "round-trip", .kind = job::round_trip, .tasks = 1},
      {.name = "wake", .kind = job::wake, .tasks = 1, .period_ns = 2 * millisecond},
      {.name = "lifecycle", .kind = job::lifecycle, .tasks = 1},
      {.name = "trickle", .kind = job::trickle, .tasks = 65'536, .period_ns = millisecond},
      raw_queue(1),
  };
}

load through_tiny_queue(std::int64_t capacity) {
  load burst = bounded_by(capacity, policy::block);
  burst.tasks = 5000;
  return burst;
}

std::vector<load> neighbour_set() {
  return {{.name = "round-trip-7us", .kind = job::round_trip, .tasks = 1, .task_ns = 7000},
          {.name = "futures-16", .kind = job::futures, .tasks = 16},
          through_tiny_queue(16)};
}

void add_standard(std::vector<load>& all, int cpus) {
  add_thread_sweep(all, 2 * cpus);
  for (const int ns : {100, 10'000}) all.push_back(working(ns));
  all.push_back(steady_rate(100'000));
  all.push_back({.name = "idle", .kind = job::idle, .tasks = 1, .period_ns = 25 * millisecond});
  all.push_back({.name = "memory", .kind = job::memory});
}

void add_wide(std::vector<load>& all, int cpus) {
  add_thread_sweep(all, 64);
  for (int producers = 2; producers <= std::max(64, cpus); producers *= 2) {
    add_once(all, empty_tasks(producers, 2));
  }
  for (const int bytes : capture_sizes) {
    if (bytes > 0) add_once(all, capturing(bytes));
  }
  all.push_back(working(100'000));
  for (const auto on_full :
       {policy::abort, policy::caller_runs, policy::discard, policy::discard_oldest}) {
    all.push_back(bounded_by(1024, on_full));
  }
  all.push_back(through_tiny_queue(0));
  all.push_back(raw_queue(2));
  for (auto& shared : queue_set({}, 0, cpus)) all.push_back(std::move(shared));
  for (auto& shared : neighbour_set()) add_once(all, std::move(shared));
  for (auto& shared : fork_join_set()) add_once(all, std::move(shared));
  all.push_back(burst_named("block-1024-16p2w", {.producers = 16, .capacity = 1024}));
  for (std::int64_t tasks = 1000; tasks <= 10'000'000; tasks *= 10) {
    all.push_back({.name = "backlog-" + count_name(tasks), .kind = job::backlog, .tasks = tasks});
  }
  for (const int a_second : {10'000, 1'000'000}) all.push_back(steady_rate(a_second));
  all.push_back({.name = "sort", .kind = job::sort, .workers = cpus, .tasks = 2047});
  all.push_back({.name = "hash", .kind = job::hash, .workers = cpus, .tasks = 32'768});
}

std::vector<load> scaling_set(int cpus) {
  std::vector<load> all;
  for (int cores = 2; cores <= cpus; cores *= 2) {
    std::ranges::move(scaling_loads(cores), back_inserter(all));
  }
  return all;
}

}  // namespace

std::vector<load> catalogue(workload_set set, int cpus) {
  if (set == workload_set::neighbour) return neighbour_set();
  if (set == workload_set::fork_join) return fork_join_set();
  if (set == workload_set::queues) return queue_set({}, 0, cpus);
  if (set == workload_set::scaling) return scaling_set(cpus);
  auto all = quick_set();
  if (set >= workload_set::standard) add_standard(all, cpus);
  if (set >= workload_set::wide) add_wide(all, cpus);
  return all;
}

std::vector<load> queue_set(std::vector<int> threads, std::int64_t delay_ns, int cpus) {
  if (threads.empty()) {
    for (int count = 1; count < cpus; count *= 2) threads.push_back(count);
    threads.insert(threads.end(), {cpus, 2 * cpus});
  }
  std::vector<load> all;
  const auto add_for_each = [&](const char* name, job kind, std::int64_t delay) {
    for (const int count : threads) {
      add_once(all, trial_named(fmt::format("{}-{}t", name, count), kind, count, 0, delay));
    }
  };
  add_for_each("pairs", job::queue_pairs, delay_ns);
  // With no delay, a queue gains by letting one thread make many calls while the others stall.
  if (delay_ns == 0) add_for_each("pairs", job::queue_pairs, 100);
  add_for_each("mix", job::queue_mix, delay_ns);
  std::erase(threads, 1);
  for (const int count : threads) {
    for (const int producers : {count / 2, 1, count - 1}) {
      const int consumers = count - producers;
      add_once(all, trial_named(fmt::format("stream-{}p{}c", producers, consumers),
                                job::queue_stream, producers, consumers, delay_ns));
    }
  }
  add_for_each("fairness", job::queue_fairness, delay_ns);
  return all;
}

std::vector<load> scaling_loads(int cores) {
  std::vector<load> all{
      burst_named("one-producer", {.workers = cores - 1}),
      burst_named("half-producers", {.producers = cores / 2, .workers = cores - cores / 2}),
      burst_named("work-1us", {.workers = cores - 1, .task_ns = 1000}),
      {.name = "futures", .kind = job::futures, .workers = cores - 1, .tasks = 1000},
      {.name = "tree", .kind = job::tree, .workers = cores, .tasks = (1 << 17) - 1},
      {.name = "fork-fib", .kind = job::fib, .workers = cores, .size = 31}};
  for (load& each : all) each.name += fmt::format("-{}c", cores);
  return all;
}

load custom_burst(load settings, int cpus) {
  auto name = fmt::format("load-{}p{}w-{}-{}b", settings.producers, settings.workers,
                          span_name(settings.task_ns), settings.capture_bytes);
  if (settings.bounded()) {
    name += '-' + bounded_by(settings.capacity, settings.on_full).name;
  }
  load burst = burst_named(std::move(name), std::move(settings));
  const double seconds =
      1e-9 * static_cast<double>(burst.tasks * burst.task_ns) / std::min(burst.workers, cpus);
  if (seconds > 10) {
    throw std::invalid_argument(
        fmt::format("each run of this load would take {:.0f} s, and the limit is 10; lower "
                    "--task-ns, --capacity or --workers",
                    seconds));
  }
  return burst;
}

}  // namespace heddle::bench
