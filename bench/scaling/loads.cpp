// The loops of bench/workloads without Google Benchmark, and shorter. The tasks and the way of
// waiting for them are the same.

#include "bench/scaling/loads.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>

#include "bench/harness/tally.hpp"
#include "bench/workloads/fork_jobs.hpp"
#include "verify/tools/backends.hpp"

namespace heddle::bench {
namespace {

constexpr std::int64_t most_tasks = (1 << 17) - 1;

class simulated_pool {
 public:
  virtual ~simulated_pool() = default;
  virtual void post_many(std::int64_t count, double task_ns) = 0;
  virtual void submit_then_get(std::int64_t count) = 0;
  virtual void post_tree(int depth) = 0;
};

template <template <class> class Queue>
class pool_with final : public simulated_pool {
 public:
  explicit pool_with(const load& what) : pool_(options_for(what)) {}

  void post_many(std::int64_t count, double task_ns) override {
    for (; count > 0; --count) {
      pool_.execute([task_ns] {
        if (task_ns != 0) compute_for(task_ns);
        count_task();
      });
    }
  }

  void submit_then_get(std::int64_t count) override {
    for (; count > 0; --count) futures_.push_back(pool_.submit([] { return count_task(), 1; }));
    for (auto& each : futures_) std::move(each).get();
    futures_.clear();
  }

  void post_tree(int depth) override { branch(depth); }

 private:
  static options options_for(const load& what) {
    if (!Queue<task>::preallocates) return {.core_workers = what.workers};
    return {.core_workers = what.workers,
            .queue_capacity = std::max<std::int64_t>(what.tasks, 1024),
            .on_full = rejection::block};
  }

  void branch(int depth) {
    pool_.execute([this, depth] {
      for (int child = 0; child < 2 && depth > 0; ++child) branch(depth - 1);
      count_task();
    });
  }

  executor<Queue> pool_;
  std::vector<future<int>> futures_;
};

// `lap` returns how many tasks it ran. The first lap warms up, and the rest last 2 ms or more.
double rate_of(const std::function<std::int64_t()>& lap) {
  lap();
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t tasks = lap();; tasks += lap()) {
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    if (took.count() >= 0.002) return static_cast<double>(tasks) / took.count();
  }
}

// std::barrier would sleep in the real kernel.
class meeting {
 public:
  explicit meeting(int members) : members_(members) {}

  void attend() {
    const int round = arrivals_++ / members_;
    const auto is_over = [&] { return arrivals_ / members_ > round; };
    while (!is_over()) {
      const auto ticket = changed_.prepare_wait();
      if (!is_over()) changed_.wait(ticket);
    }
    changed_.notify();
  }

 private:
  const int members_;
  std::atomic<int> arrivals_{0};
  detail::event_count changed_;
};

double burst_rate(simulated_pool& pool, tally& done, const load& what) {
  const std::int64_t most = what.task_ns == 0 ? most_tasks : most_tasks / 4;
  const std::int64_t each = std::min(what.tasks, most) / what.producers;
  meeting together(what.producers);
  bool goes_on = true;
  const auto produce = [&] {
    together.attend();
    if (!goes_on) return false;
    pool.post_many(each, static_cast<double>(what.task_ns));
    together.attend();
    return true;
  };
  std::vector<std::thread> others(what.producers - 1);
  for (auto& other : others) {
    other = std::thread([&] {
      while (produce()) {
      }
    });
  }
  const double rate = rate_of([&] {
    produce();
    done.await(each * what.producers);
    return each * what.producers;
  });
  goes_on = false;
  produce();
  for (auto& other : others) other.join();
  return rate;
}

double pool_rate(simulated_pool& pool, const load& what) {
  tally done;
  pool.post_many(1000, 0);
  done.await(1000);
  if (what.kind == job::burst) return burst_rate(pool, done, what);
  const std::int64_t tasks = std::min(what.tasks, most_tasks);
  std::int64_t submitted = 0;
  const double rate = rate_of([&] {
    if (what.kind == job::futures) {
      pool.submit_then_get(tasks);
      submitted += tasks;
    } else {
      pool.post_tree(std::countr_one(static_cast<std::uint64_t>(tasks)) - 1);
      done.await(tasks);
    }
    return tasks;
  });
  done.await(submitted);
  return rate;
}

struct forking_pool {
  executor<> pool;

  void invoke(const auto& left, const auto& right) { parallel_invoke(pool, left, right); }
};

double fib_rate(const load& what) {
  std::int64_t result = 0;
  std::int64_t next = 1;
  for (int n = 0; n < what.size; ++n) result = std::exchange(next, next + result);
  forking_pool forks{executor<>({.core_workers = what.workers})};
  forks.pool.prestart();
  double rate = 0;
  forks.pool.execute([&] {
    rate = rate_of([&] {
      if (forked::fib(forks, what.size) != result) std::abort();
      return next - 1;
    });
  });
  forks.pool.wait_idle();
  return rate;
}

}  // namespace

std::vector<std::string> simulated_backends() {
  std::vector<std::string> names{std::string(verify::default_backend)};
  verify::for_each_backend([&]<template <class> class>(std::string_view name) {
    if (name != verify::default_backend) names.emplace_back(name);
  });
  return names;
}

bool can_simulate(const std::string& backend, const load& what) {
  if (what.kind == job::fib) return backend == verify::default_backend;
  return !what.bounded() && what.capture_bytes == 0 &&
         (what.kind == job::burst || what.kind == job::futures || what.kind == job::tree);
}

double simulated_rate(const machine& shape, const std::string& backend, const load& what) {
  return simulate(shape, [&] {
    if (what.kind == job::fib) return fib_rate(what);
    std::unique_ptr<simulated_pool> pool;
    verify::for_each_backend([&]<template <class> class Queue>(std::string_view name) {
      if (name == backend) pool = std::make_unique<pool_with<Queue>>(what);
    });
    return pool_rate(*pool, what);
  });
}

}  // namespace heddle::bench
