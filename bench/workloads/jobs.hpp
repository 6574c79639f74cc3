// The function for each kind of job on a pool, and what they share.
#pragma once

#include <atomic>
#include <memory>

#include "bench/harness/measures.hpp"
#include "bench/workloads/pool.hpp"

namespace heddle::bench {

using pool_job = void(benchmark::State& state, const pool_maker& make, const load& what);

pool_job post_bursts, fill_then_drain, submit_batches, grow_trees;     // throughput.cpp
pool_job round_trips, wake_after_idle, build_run_join, steady_stream;  // latency.cpp
pool_job trickle_in, stay_idle, weigh_backlog;                         // footprint.cpp
pool_job sort_numbers, hash_blocks;                                    // real_jobs.cpp

// A pool that has started its workers, and the count of what it runs.
class warm_pool {
 public:
  warm_pool(const pool_maker& make, const load& what);

  measured_pool* operator->() const { return pool_.get(); }

  // Returns once so many more have run or been dropped, and how many of them ran.
  std::int64_t await(std::int64_t tasks);

 private:
  tally done_;  // First, so that its last check follows the pool's join.
  std::unique_ptr<measured_pool> pool_;
  bool may_drop_;
  std::int64_t dropped_ = 0;
};

// Keeps each worker in a task of its own, so that what is posted stays queued.
class worker_gate {
 public:
  // Returns once all are held. Each counts as a task when the gate opens.
  void close(const warm_pool& pool, int workers);
  void open();

  void operator()(std::int64_t);

 private:
  std::atomic<int> held_{0};
  std::atomic<bool> open_{false};
};

}  // namespace heddle::bench
