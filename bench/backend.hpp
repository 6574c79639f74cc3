// Enters a queue backend in heddle-bench. A source file needs only this:
//
//   const bool entered = heddle::bench::enter_backend<my_queue>("mine");
//
// It is measured through the public API, with the default options wherever a workload allows.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include <heddle/blocking_queue.hpp>
#include <heddle/executor.hpp>

#include "bench/workloads/adapted_pool.hpp"
#include "bench/workloads/calls.hpp"
#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {

static_assert(static_cast<int>(policy::block) == static_cast<int>(rejection::block));

template <template <class> class Queue>
class heddle_pool {
 public:
  explicit heddle_pool(const load& what) : pool_(options_for(what, {})) {}

  static bool takes(const load&) { return true; }

  static any_executor make_any(const load& what, options settings) {
    return executor<Queue>(options_for(what, std::move(settings)));
  }

  template <class Task>
  void post(Task&& task) {
    try {
      pool_.execute(std::forward<Task>(task));
    } catch (const rejected_error&) {  // NOLINT(bugprone-empty-catch): the pool has counted it
    }
  }

  template <class Task>
  auto submit(Task task) {
    return pool_.submit(std::move(task));
  }

  std::int64_t dropped_when_idle() {
    pool_.wait_idle();
    const statistics counts = pool_.stats();
    return static_cast<std::int64_t>(counts.rejected + counts.discarded);
  }

 private:
  static options options_for(const load& what, options settings) {
    if (!settings.core_workers) settings.core_workers = what.workers;
    if (what.bounded() || Queue<task>::preallocates) {
      settings.queue_capacity =
          what.bounded() ? what.capacity : std::max<std::int64_t>(what.tasks, 1024);
      // `block` where there is room for all: a queue may say "full" while calls are in flight.
      settings.on_full = static_cast<rejection>(what.on_full);
    }
    return settings;
  }

  executor<Queue> pool_;
};

template <class Queue>
struct heddle_queue : Queue {
  explicit heddle_queue(std::size_t backlog) : Queue(Queue::preallocates ? backlog : unbounded) {}
};

// queue-NpNc times the push that can wait.
template <class Queue>
struct waiting_heddle_queue : heddle_queue<Queue> {
  using heddle_queue<Queue>::heddle_queue;

  bool try_push(queue_item&& item) {
    return this->push(std::move(item));  // NOLINT(performance-move-const-arg): picks the overload
  }
};

template <template <class> class Queue>
bool enter_backend(const std::string& name, role side = role::backend) {
  enter_pool<heddle_pool<Queue>>(name, side);
  enter_queue<waiting_heddle_queue<Queue<queue_item>>>(name, side);
  using bare = typename detail::without_waiting<Queue<std::uint64_t>>::type;
  enter_bare_queue<heddle_queue<bare>>(name, side);
  return enter_contender(name, side, call_workloads(heddle_pool<Queue>::make_any));
}

}  // namespace heddle::bench
