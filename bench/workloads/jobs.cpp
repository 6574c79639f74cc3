#include "bench/workloads/jobs.hpp"

#include <thread>

namespace heddle::bench {
namespace {

pool_job* function_for(job kind) {
  switch (kind) {
      // clang-format off
    case job::burst: return post_bursts;
    case job::backlog: return fill_then_drain;
    case job::futures: return submit_batches;
    case job::tree: return grow_trees;
    case job::round_trip: return round_trips;
    case job::wake: return wake_after_idle;
    case job::lifecycle: return build_run_join;
    case job::steady: return steady_stream;
    case job::trickle: return trickle_in;
    case job::idle: return stay_idle;
#ifdef __linux__
    case job::memory: return weigh_backlog;
#endif
    case job::sort: return sort_numbers;
    case job::hash: return hash_blocks;
    default: return nullptr;
      // clang-format on
  }
}

}  // namespace

runner pool_runner(const pool_maker& make, const load& what) {
  pool_job* const run = function_for(what.kind);
  if (run == nullptr) return {};
  return [=](benchmark::State& state) { run(state, make, what); };
}

warm_pool::warm_pool(const pool_maker& make, const load& what)
    : pool_(make(what)), may_drop_(what.may_drop()) {
  pool_->post_many({}, warm_up_tasks);
  await(warm_up_tasks);
}

std::int64_t warm_pool::await(std::int64_t tasks) {
  if (may_drop_) {
    const std::int64_t dropped = pool_->dropped_when_idle();
    tasks -= dropped - std::exchange(dropped_, dropped);
  }
  done_.await(tasks);
  return tasks;
}

void worker_gate::close(const warm_pool& pool, int workers) {
  held_ = 0;
  open_ = false;
  // One at a time, since a worker may take several tasks at once.
  for (int worker = 0; worker < workers; ++worker) {
    pool->post(errand_of(*this));
    while (held_ == worker) std::this_thread::yield();
  }
}

void worker_gate::open() {
  open_ = true;
  open_.notify_all();
}

void worker_gate::operator()(std::int64_t) {
  ++held_;
  open_.wait(false);
}

}  // namespace heddle::bench
