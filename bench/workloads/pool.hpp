// What the workloads ask of a pool. An adapter has:
//
//   Pool(pool_shape)    builds the pool; the destructor joins its threads
//   post(task)          runs the task on a worker
//   post_many(n, task)  optional: a quicker way to post n copies, each a task of its own
//   submit(task)        as post, and returns a future with get()
//   fork(left, right)   from inside a task, makes each of the two a task of its own
//   can_block           whether it takes pool_shape::blocking
#pragma once

#include <cstddef>
#include <future>
#include <utility>

#include "bench/harness/tally.hpp"

namespace heddle::bench {

struct pool_shape {
  int workers = 2;
  std::size_t backlog = 1024;  // The most tasks ever queued, for queues that preallocate.
  bool blocking = false;       // The backlog is a bound, at which posting waits.
};

struct empty_task {
  void operator()() const { count_task(); }
};

struct answering_task {
  int operator()() const {
    count_task();
    return 1;
  }
};

template <class Pool, class Task>
void post_one_by_one(Pool& pool, int count, Task task) {
  for (int i = 0; i < count; ++i) pool.post(task);
}

// submit, for a pool that has no futures of its own.
template <class Pool, class Task>
auto submit_with_promise(Pool& pool, Task task) {
  struct promised_task {
    Task body;
    mutable std::promise<decltype(task())> promise;  // Some pools call tasks as const.

    void operator()() const { promise.set_value(body()); }
  };
  promised_task promised{std::move(task), {}};
  auto future = promised.promise.get_future();
  pool.post(std::move(promised));
  return future;
}

// A pool that has started its workers, and the count of what it runs.
template <class Pool>
struct warm_pool {
  explicit warm_pool(pool_shape shape) : pool(shape) {
    constexpr int warm_up_tasks = 1000;
    post_one_by_one(pool, warm_up_tasks, empty_task{});
    done.await(warm_up_tasks);
  }

  tally done;  // First, so that its last check follows the pool's join.
  Pool pool;
};

}  // namespace heddle::bench
