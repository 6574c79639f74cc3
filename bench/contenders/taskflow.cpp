// Taskflow's executor, without a graph.

#if __has_include(<taskflow/taskflow.hpp>)  // The linter reads this file with or without it.

#include <taskflow/taskflow.hpp>

#include "bench/workloads/adapted_pool.hpp"

namespace heddle::bench {
namespace {

class taskflow_pool {
 public:
  static bool takes(const load& what) { return !what.bounded(); }

  explicit taskflow_pool(const load& what) : pool_(what.workers) {}

  // On a worker this uses the worker's own deque.
  template <class Task>
  void post(Task task) {
    pool_.silent_async(std::move(task));
  }

  template <class Task>
  auto submit(Task task) {
    return pool_.async(std::move(task));
  }

 private:
  tf::Executor pool_;
};

const bool taskflow_entered = enter_pool<taskflow_pool>("taskflow", role::peer);

}  // namespace
}  // namespace heddle::bench

#endif
