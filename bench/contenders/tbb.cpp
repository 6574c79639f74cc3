// oneTBB: an arena with a slot for each worker, and one in which a producer may spawn.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "bench/workloads/pool_workloads.hpp"

namespace heddle::bench {
namespace {

class tbb_pool {
 public:
  static constexpr bool can_block = false;

  explicit tbb_pool(pool_shape shape)
      // Left alone, oneTBB starts one worker fewer than there are CPUs.
      : limit_(tbb::global_control::max_allowed_parallelism, shape.workers + 1),
        arena_(shape.workers + 1, 1),
        lone_worker_(shape.workers == 1) {}

  ~tbb_pool() { spawned_.wait(); }

  template <class Task>
  void post(Task task) {
    arena_.enqueue(std::move(task));
  }

  // Spawning is quicker than enqueueing until there is a second thief.
  template <class Task>
  void post_many(int count, const Task& task) {
    if (!lone_worker_) return post_one_by_one(*this, count, task);
    arena_.execute([&] {
      for (int i = 0; i < count; ++i) spawned_.run(task);
    });
  }

  template <class Task>
  auto submit(Task task) {
    return submit_with_promise(*this, std::move(task));
  }

  // A group for each fork uses the worker's own deque, and shares no counter with other forks.
  template <class Task>
  void fork(Task left, Task right) {
    tbb::task_group children;
    children.run(std::move(left));
    children.run(std::move(right));
    children.wait();
  }

 private:
  // The workers belong to the process, and would spin on into the next contender's run.
  struct worker_joiner {
    tbb::task_scheduler_handle scheduler{tbb::attach{}};

    ~worker_joiner() { tbb::finalize(scheduler); }
  };

  tbb::global_control limit_;
  worker_joiner joiner_;
  tbb::task_arena arena_;
  tbb::task_group spawned_;
  bool lone_worker_;
};

const bool tbb_entered = enter_contender("tbb", role::peer, pool_workloads<tbb_pool>());

}  // namespace
}  // namespace heddle::bench
