// The rules that make a scenario end on a correct pool, and keep it from misusing one.
#include "verify/tools/scenario/scenario.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "verify/tools/backends.hpp"

namespace heddle::verify {
namespace {

void require(bool holds, const std::string& place, const std::string& problem) {
  if (!holds) throw scenario_error(place, problem);
}

void require_range(std::int64_t value, std::int64_t least, std::int64_t most,
                   const std::string& place) {
  if (value >= least && value <= most) return;
  throw scenario_error(place, fmt::format("must be from {} to {}, not {}", least, most, value));
}

void require_sizes(int core, int max, const std::string& place) {
  require_range(max, 1, limit::workers, place + ".max");
  require_range(core, 0, max, place + ".core");
}

void validate_pool(const scenario& plan) {
  const pool_options& given = plan.options;
  require_sizes(given.core, given.max, "options");
  require_range(given.capacity.value_or(0), 0, limit::capacity, "options.capacity");
  require_range(given.keep_alive_us, 0, limit::keep_alive, "options.keep_alive_us");
  require(plan.failing_starts.size() <= limit::operations, "failing_starts",
          fmt::format("has more than {} entries", limit::operations));
  for (std::size_t index = 0; index < plan.failing_starts.size(); ++index) {
    require_range(plan.failing_starts[index], 0, limit::tasks,
                  fmt::format("failing_starts[{}]", index));
  }

  if (plan.pool == pool_kind::naive) {
    const pool_options supported{given.max, given.max, given.capacity, given.keep_alive_us, true};
    require(given == supported && given.capacity > 0 && given.keep_alive_us <= limit::wait,
            "options",
            fmt::format("the naive pool needs core equal to max, core_timeout, a capacity of 1 or "
                        "more and a keep_alive_us up to {}, and takes nothing else",
                        limit::wait));
    require(plan.failing_starts.empty(), "failing_starts", "not for the naive pool");
    return;
  }
  require(plan.bugs.empty(), "bugs", "only for the naive pool");
  std::string names;
  for (const auto& [name, needs_capacity] : scenario_queues()) {
    if (name == plan.queue) {
      return require(given.capacity || !needs_capacity, "options.capacity",
                     "must be given, since this backend preallocates");
    }
    names += " " + name;
  }
  throw scenario_error("queue", "must be one of" + names);
}

// Follows the scripts as they would run, into each task that they submit.
class script_validator {
 public:
  explicit script_validator(const scenario& plan) : plan_(plan) {}

  void run() {
    require(plan_.threads.size() <= limit::threads, "threads",
            fmt::format("there are more than {}", limit::threads));
    walk(plan_.setup, "setup", {.may_destroy = false});
    for (std::size_t index = 0; index < plan_.threads.size(); ++index) {
      walk(plan_.threads[index], fmt::format("threads[{}]", index),
           {.on_first_thread = index == 0, .may_destroy = index == 0});
    }
    for (const auto& [number, task] : plan_.tasks) {
      require(offers_.contains(number), fmt::format("tasks.{}", number), "is never submitted");
    }
    if (destroy_depth_ < 0) return;
    require(unsafe_beside_destroy_.empty(), unsafe_beside_destroy_,
            "cannot be used in a scenario with a destroy");
    require(destroy_depth_ == 0 || call_in_task_.empty(), call_in_task_,
            "calls a pool that a task may have destroyed");
  }

 private:
  struct context {
    int depth = 0;  // of tasks
    bool on_first_thread = true;
    bool may_destroy = false;
  };

  struct offer {
    const script* by;
    bool has_future;
    bool taken = false;
  };

  void walk(const script& steps, const std::string& name, context in) {
    require(in.depth <= limit::nesting, name,
            fmt::format("tasks are nested more than {} deep", limit::nesting));
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const operation& step = steps[index];
      const std::string place = fmt::format("{}[{}]", name, index);
      require(++operations_ <= limit::operations, place,
              fmt::format("there are more than {} operations", limit::operations));
      check_fields(step, place);
      check_position(step, place, in);
      if (submits(step.kind)) check_offer(step, steps, place, in);
      for (int task = step.task; uses_future(step.kind) && task < step.task + step.count; ++task) {
        check_future(step.kind, task, steps, place + ".task");
      }
    }
  }

  static void check_fields(const operation& step, const std::string& place) {
    const bool is_keep_alive = step.kind == op::set_keep_alive;
    require(step.us || (step.kind != op::sleep && !is_keep_alive), place, "needs \"us\"");
    require(!step.us || is_keep_alive || step.kind == op::sleep || may_time_out(step.kind), place,
            "takes no \"us\"");
    require_range(step.us.value_or(0), 0, is_keep_alive ? limit::keep_alive : limit::wait,
                  place + ".us");
    require_range(step.task, 0, limit::tasks - 1, place + ".task");
    require_range(step.count, 1, limit::tasks - step.task, place + ".count");
    require_range(step.gate, 0, limit::gates - 1, place + ".gate");
    require_sizes(step.core, step.max, place);
    if (!step.nested.empty()) check_levels(step, place + ".nested");
  }

  static void check_levels(const operation& step, const std::string& place) {
    require(step.nested.size() <= limit::levels, place,
            fmt::format("has more than {} entries", limit::levels));
    for (const op kind : step.nested) {
      require(nests(kind), place, fmt::format("{} cannot be nested", name_of(kind)));
    }
    const auto size = [](op kind, int count) { return std::max(parts_of(kind, count), count); };
    require(total_over_levels(step, size) <= limit::tasks, place,
            fmt::format("with this count, makes more than {} parts", limit::tasks));
  }

  void check_position(const operation& step, const std::string& place, context in) {
    const op kind = step.kind;
    require(plan_.pool != pool_kind::naive || kind == op::execute || kind > op::destroy, place,
            "the naive pool has only execute");
    require((kind != op::hold && !step.holds) || in.depth > 0, place, "only a task can hold");
    require((kind != op::settle && kind != op::expire) || in.depth == 0, place,
            "a task cannot wait for the pool to rest");
    require(kind != op::asio || in.depth == 0, place, "a task cannot wait for an Asio context");
    if (!calls_pool(kind)) return;

    require(destroy_depth_ < 0, place, "calls a pool that may have been destroyed");
    if (kind == op::destroy) {
      require(in.may_destroy, place,
              "only the first thread can destroy the pool, or a task that it submits singly");
      destroy_depth_ = in.depth;
    } else if (!in.on_first_thread || (kind == op::await_termination && !step.us)) {
      unsafe_beside_destroy_ = place;
    } else if (in.depth > 0) {
      call_in_task_ = place;
    }
  }

  void check_offer(const operation& step, const script& steps, const std::string& place,
                   context in) {
    for (int number = step.task; number < step.task + step.count; ++number) {
      if (offers_.emplace(number, offer{&steps, step.kind == op::submit}).second) continue;
      throw scenario_error(place + ".task", fmt::format("task {} is submitted twice", number));
    }
    const bool singly = step.count == 1 && !is_bulk(step.kind);
    for (auto listed = plan_.tasks.lower_bound(step.task);
         listed != plan_.tasks.end() && listed->first < step.task + step.count; ++listed) {
      const auto& [number, task] = *listed;
      const std::string name = fmt::format("tasks.{}", number);
      require_range(task.priority, -limit::priority, limit::priority, name + ".priority");
      require(!is_bulk(step.kind) || (!task.large && task.priority == 0), name,
              "a member of a bulk call cannot be large or have a priority");
      require(plan_.pool != pool_kind::naive || !task.reenters, name + ".reenters",
              "not for the naive pool");
      if (task.reenters) unsafe_beside_destroy_ = name + ".reenters";
      walk(task.does, name + ".does",
           {in.depth + 1, in.on_first_thread, in.may_destroy && in.depth == 0 && singly});
    }
  }

  // Waits thus lead only from parent to child, and a future is read only after it was written.
  void check_future(op kind, int task, const script& steps, const std::string& place) {
    const auto found = offers_.find(task);
    require(++future_uses_ <= limit::future_uses, place,
            fmt::format("futures are used more than {} times", limit::future_uses));
    const bool is_thread = std::any_of(plan_.threads.begin(), plan_.threads.end(),
                                       [&](const script& thread) { return &thread == &steps; });
    require(found != offers_.end() && found->second.has_future &&
                (found->second.by == &steps || (found->second.by == &plan_.setup && is_thread)),
            place,
            fmt::format("task {} needs an earlier submit in this list{}", task,
                        is_thread ? " or in the setup" : ""));
    require(kind != op::get || !std::exchange(found->second.taken, true), place,
            fmt::format("task {} has a second get", task));
  }

  const scenario& plan_;
  std::map<int, offer> offers_;
  int operations_ = 0;
  int future_uses_ = 0;
  int destroy_depth_ = -1;
  std::string unsafe_beside_destroy_;
  std::string call_in_task_;
};

}  // namespace

// Not local to its user: the guard would be a step that depends on what the process did before, and
// a replay would diverge.
constinit const behaviour scenario::just_returns;

int scenario::task_count() const {
  int count = 0;
  for_each_script(*this, [&](const script& steps) {
    for (const operation& step : steps) {
      if (submits(step.kind)) count = std::max(count, step.task + step.count);
    }
  });
  return count;
}

std::int64_t total_over_levels(const operation& step, int (*size)(op kind, int count)) {
  std::int64_t times = 1;
  std::int64_t total = 0;
  for (std::size_t depth = 0; depth <= step.nested.size() && total <= INT32_MAX; ++depth) {
    const op kind = step.kind_at(depth);
    total += times * size(kind, step.count);
    times = std::min<std::int64_t>(times * parts_of(kind, step.count), INT32_MAX);
  }
  return total;
}

std::vector<std::pair<std::string, bool>> scenario_queues() {
  // Not `traits_of`: linking that would bring along executors that the explorer cannot see into.
  std::vector<std::pair<std::string, bool>> queues;
  for_each_backend([&]<template <class> class Queue>(std::string_view name) {
    queues.emplace_back(name, Queue<int>::preallocates);
  });
  for (const listed_backend& guest : guests<listed_backend>) {
    queues.emplace_back(guest.name, guest.traits.preallocates);
  }
  return queues;
}

void validate(const scenario& plan) {
  validate_pool(plan);
  script_validator(plan).run();
}

bool is_valid(const scenario& plan) {
  try {
    validate(plan);
    return true;
  } catch (const scenario_error&) {
    return false;
  }
}

}  // namespace heddle::verify
