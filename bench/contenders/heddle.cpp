// Every backend, through the public API, with the default options wherever a workload allows.

#include <string>
#include <string_view>

#include "bench/workloads/pool_workloads.hpp"
#include "bench/workloads/queue_workloads.hpp"
#include "verify/backends.hpp"

namespace heddle::bench {
namespace {

template <template <class> class Queue>
class heddle_pool {
 public:
  static constexpr bool can_block = true;

  explicit heddle_pool(pool_shape shape) : pool_(options_for(shape)) {}

  template <class Task>
  void post(Task task) {
    pool_.execute(std::move(task));
  }

  template <class Task>
  auto submit(Task task) {
    return pool_.submit(std::move(task));
  }

  template <class Task>
  void fork(Task left, Task right) {
    post(std::move(left));
    post(std::move(right));
  }

 private:
  static options options_for(pool_shape shape) {
    options settings{.core_workers = shape.workers};
    if (shape.blocking || Queue<task>::preallocates) {
      settings.queue_capacity = shape.backlog;
      // Also where there is room for all: a queue may say "full" while other calls are in flight.
      settings.on_full = rejection::block;
    }
    return settings;
  }

  executor<Queue> pool_;
};

template <class Queue>
struct heddle_queue : Queue {
  explicit heddle_queue(std::size_t backlog) : Queue(Queue::preallocates ? backlog : unbounded) {}

  struct producer {
    Queue& queue;

    explicit producer(Queue& target) : queue(target) {}
    void push(queue_item&& item) {
      queue.push(std::move(item));
    }  // NOLINT(performance-move-const-arg): picks the overload
  };
};

bool enter_backends() {
  verify::for_each_backend([]<template <class> class Queue>(std::string_view name) {
    const auto side = name == verify::default_backend ? role::default_backend : role::backend;
    enter_contender(std::string(name), side, pool_workloads<heddle_pool<Queue>>());
    enter_contender(std::string(name), side, queue_workloads<heddle_queue<Queue<queue_item>>>());
  });
  return true;
}

const bool backends_entered = enter_backends();

}  // namespace
}  // namespace heddle::bench
