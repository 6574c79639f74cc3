#include "verify/tools/scenario/ledger.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace heddle::verify {
namespace {

std::string describe(const activity& doing) {
  const operation* step = doing.step;
  if (step == nullptr) return "between operations";
  return "in " + describe(*step) +
         (doing.hosting   ? ", where it runs a task"
          : doing.holding ? ", where a part holds"
                          : "");
}

std::string describe(const task_record& task) {
  if (task.fate == fate::running) return "running, " + describe(task.doing);
  if (task.fate == fate::queued && task.returned == 0) return "offered";
  return std::string(name_of(task.fate.get()));
}

// A task in a line waits for any one permit, in the way of `when_any`.
bool waits_for_any(op kind) {
  return kind == op::chain || kind == op::strand || kind == op::limiter;
}

bool forks_coroutines(op kind) { return kind == op::fork; }

bool posts_unevictable(op kind) {
  return kind == op::asio || kind == op::strand || kind == op::limiter;
}

}  // namespace

ledger::ledger(const scenario& planned)
    : plan(planned),
      policies(1U << static_cast<int>(plan.options.on_full)),
      tasks(static_cast<std::size_t>(plan.task_count())),
      threads(std::max<std::size_t>(plan.threads.size(), 1)) {
  std::uint64_t handlers = 0;
  for_each_script(plan, [&](const script& steps) {
    for (const operation& step : steps) {
      if (step.kind == op::set_on_full) policies |= 1U << static_cast<int>(step.on_full);
      if (composes(step.kind)) {
        const auto made = static_cast<std::uint64_t>(total_over_levels(step, tasks_of));
        unnumbered_tasks += made;
        if (forks_coroutines(step.kind) || std::ranges::any_of(step.nested, forks_coroutines)) {
          kept_tasks += made;
        }
      }
      if (step.kind == op::asio) handlers += 2 * static_cast<std::uint64_t>(step.count);
      has_when_any = has_when_any || waits_for_any(step.kind) ||
                     (step.kind == op::get && step.on) ||
                     std::ranges::any_of(step.nested, waits_for_any);
      has_timers =
          has_timers || sets_timers(step.kind) || std::ranges::any_of(step.nested, sets_timers);
      has_unevictable = has_unevictable || has_timers || posts_unevictable(step.kind) ||
                        std::ranges::any_of(step.nested, posts_unevictable);
      has_resize = has_resize || step.kind == op::resize;
      has_destroy = has_destroy || step.kind == op::destroy;
      has_settle = has_settle || step.kind == op::settle || step.kind == op::expire;
    }
  });
  if (has_timers) ++handlers;  // a periodic run that is evicted comes again too
  // A handler that is refused is offered once more, and one that is evicted again and again.
  unnumbered_tasks += ever_uses(policy::discard_oldest) ? handlers << 32 : handlers;
}

bool ledger::succeeded(int number) const {
  return task(number).started != 0 && !task(number).is_pending() && !plan.task(number).throws;
}

std::string actor_name(int actor) {
  return actor < 0 ? fmt::format("thread {}", ~actor) : fmt::format("task {}", actor);
}

std::string describe(const operation& step) {
  const std::string_view name = name_of(step.kind);
  if (names_task(step.kind) && step.count > 1) {
    return fmt::format("{}(tasks {}-{})", name, step.task, step.task + step.count - 1);
  }
  if (names_task(step.kind)) {
    return fmt::format("{}(task {})", name, step.task);
  }
  if (step.kind == op::hold || step.kind == op::open) {
    return fmt::format("{}(gate {})", name, step.gate);
  }
  if (step.kind == op::resize) return fmt::format("{}({}, {})", name, step.core, step.max);
  return std::string(name);
}

std::string describe(const pool_view& pool) {
  const statistics& now = pool.stats;
  return fmt::format(
      "state: {}; workers {} (core {}, max {}), idle {}, failed starts {}\n"
      "counts: submitted {}, queued {}, active {}, completed {}, failed {}, rejected {},\n"
      "        discarded {}, cancelled {}, handed back {}\n",
      to_string(pool.state), now.workers, pool.core, pool.max, now.idle, now.failed_starts,
      now.submitted, now.queued, now.active, now.completed, now.failed, now.rejected, now.discarded,
      now.cancelled, now.handed_back);
}

std::string describe(const ledger& book) {
  std::string text = fmt::format("worker threads alive: {}\n", book.live_workers.get());
  for (std::size_t index = 0; index < book.threads.size(); ++index) {
    const thread_record& thread = book.threads[index];
    text += fmt::format("thread {}: {}\n", index,
                        thread.phase == thread_phase::active     ? describe(thread.doing)
                        : thread.phase == thread_phase::finished ? "finished"
                                                                 : "not started");
  }
  for (int first = 0, end = 0; first < book.task_count(); first = end) {
    const std::string state = describe(book.task(first));
    for (end = first + 1; end < book.task_count() && describe(book.task(end)) == state;) ++end;
    text += end == first + 1 ? fmt::format("task {}: {}\n", first, state)
                             : fmt::format("tasks {}-{}: {}\n", first, end - 1, state);
  }
  return text;
}

}  // namespace heddle::verify
