// The checks at rest that compare the pool's own account with the ledger.
#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#include "verify/tools/scenario/broken.hpp"
#include "verify/tools/scenario/checker.hpp"
#include "verify/tools/scenario/events.hpp"

namespace heddle::verify {
namespace {

struct tally {
  explicit tally(const ledger& book) {
    for (int task = 0; task < book.task_count(); ++task) add(book.task(task), task, book.plan);
  }

  std::uint64_t of(fate which) const { return fates[static_cast<std::size_t>(which)]; }

  std::array<std::uint64_t, names_of<fate>.size()> fates{};
  int first_queued = -1;
  std::uint64_t accepted = 0;  // queued, and its submission has returned
  std::uint64_t in_bulk = 0;   // queued, or still with its bulk call
  std::uint64_t in_handlers = 0;
  std::uint64_t busy_workers = 0;
  std::uint64_t hooked_starts = 0;
  std::uint64_t hooked_ends = 0;
  std::uint64_t errors_to_report = 0;
  std::uint64_t errors_in_doubt = 0;

 private:
  void add(const task_record& record, int task, const scenario& plan) {
    const fate found = record.fate;
    ++fates[static_cast<std::size_t>(found)];
    if (found == fate::queued && record.returned != 0 && accepted++ == 0) first_queued = task;
    if (found == fate::queued && record.is_member()) ++in_bulk;
    if (found == fate::running && record.site == site::handler) ++in_handlers;
    if (found == fate::running && record.site <= site::worker) ++busy_workers;
    if (record.started != 0 && found != fate::running && plan.task(task).throws) add_error(record);
    if (plan.options.hooks != hook_kind::none && record.ran_in_pool() && record.on_worker) {
      ++hooked_starts;
      if (found != fate::running) ++hooked_ends;
    }
  }

  // An exception goes to on_error once nobody can take it.
  void add_error(const task_record& record) {
    const bool by_handler = record.site == site::handler;
    if (record.offer.get()->kind < op::submit) {
      errors_to_report += by_handler ? 0 : 1;
    } else if (record.ending != ending::exception &&
               (record.future_dropped || record.is_member())) {
      ++(by_handler || record.returned == 0 ? errors_in_doubt : errors_to_report);
    }
  }
};

bool queue_has_room(const ledger& book, const pool_view& pool) {
  const auto capacity = book.plan.options.capacity;
  if (!capacity || pool.stats.idle != 0) return true;
  return pool.stats.queued < static_cast<std::size_t>(*capacity);
}

// The statistics show no more than the capacity.
std::uint64_t least_queued(const ledger& book, const tally& tasks) {
  const auto capacity = book.plan.options.capacity;
  if (!capacity || !book.may_overflow()) return tasks.accepted;
  return std::min(tasks.accepted, static_cast<std::uint64_t>(*capacity));
}

finding check_state(const ledger& book, const pool_view& pool) {
  const auto wrong = [&](const char* why) {
    return broken(invariant::states_advance, "the state is {}, {}", to_string(pool.state), why);
  };
  if (book.shutdown_called != (pool.state != run_state::running)) {
    return wrong(book.shutdown_called ? "after a shutdown" : "without a shutdown");
  }
  if (pool.state == run_state::shutdown && book.shutdown_now_called) {
    return wrong("after shutdown_now");
  }
  if (pool.state == run_state::stop && !book.shutdown_now_called) {
    return wrong("without shutdown_now");
  }
  if ((pool.state == run_state::terminated) != (book.terminations != 0)) {
    return wrong(book.terminations != 0 ? "after on_terminated" : "without on_terminated");
  }
  if (pool.state != run_state::running && pool.state != run_state::terminated &&
      pool.stats.workers == 0 && pool.stats.active == 0) {
    return wrong("with nothing left to wait for");
  }
  return {};
}

finding check_stranded(const ledger& book, const pool_view& pool, const tally& tasks) {
  const statistics& now = pool.stats;
  if (now.queued < least_queued(book, tasks)) {
    return broken(invariant::one_fate, "{} was accepted and never ran",
                  tasks.accepted == 1 ? actor_name(tasks.first_queued)
                                      : fmt::format("task {} or a later one", tasks.first_queued));
  }
  if (now.queued == 0 || tasks.accepted + tasks.in_bulk + book.unnumbered_tasks == 0) return {};

  const pool_options& given = book.plan.options;
  const bool eager =
      given.growth == growth::eager || (given.growth == growth::automatic && !given.capacity);
  const bool may_grow = pool.state == run_state::running && book.failed_starts == 0 &&
                        now.workers < (eager ? pool.max : pool.core);
  const char* why = now.workers == 0                ? "there is no worker"
                    : now.idle != 0                 ? "a worker sleeps"
                    : pool.state >= run_state::stop ? "the pool has stopped"
                    : may_grow                      ? "the pool should have grown"
                                                    : nullptr;
  if (why == nullptr) return {};
  return broken(invariant::none_stranded, "{} is queued while {}",
                tasks.accepted != 0 ? actor_name(tasks.first_queued) : "a task", why);
}

finding check_forks(const ledger& book, const pool_view& pool) {
  if (book.waiting_forks == 0) return {};
  const bool may_grow = pool.state == run_state::running && book.failed_starts == 0 &&
                        !book.has_resize &&
                        pool.stats.workers < std::min<std::size_t>(pool.max, 64);
  if (pool.stats.idle == 0 && !may_grow) return {};
  return broken(invariant::none_stranded, "a callable of parallel_invoke waits while {}",
                may_grow ? "the pool should have grown" : "a worker sleeps");
}

finding check_workers(const ledger& book, const pool_view& pool, const tally& tasks) {
  const statistics& now = pool.stats;
  const worker_bounds bounds = bounds_of(book.plan);
  const auto wrong = [&](const char* why, std::uint64_t number) {
    return broken(invariant::workers_counted, "the count is {}, but {} {}", now.workers, why,
                  number);
  };
  if (now.workers != book.live_workers) return wrong("the live threads are", book.live_workers);
  if (now.workers != now.idle + tasks.busy_workers) {
    return wrong("the idle and the busy workers are", now.idle + tasks.busy_workers);
  }
  if (now.largest_workers < now.workers || now.largest_workers > bounds.ceiling) {
    return wrong("largest_workers is", now.largest_workers);
  }
  const bool running = pool.state == run_state::running;
  if (running && now.workers < std::min(bounds.floor, now.largest_workers)) {
    return wrong("it has fallen below a core of", bounds.floor);
  }
  if (now.idle != 0 && now.workers > pool.max) {
    return wrong("an idle worker stays above a maximum of", pool.max);
  }
  if (now.idle != 0 && !running) return wrong("after shutdown the idle workers are", now.idle);
  return {};
}

finding check_capacity(const ledger& book, const pool_view& pool, const tally& tasks) {
  const auto capacity = book.plan.options.capacity;
  // A forked coroutine counts as queued, but takes no place.
  const std::uint64_t kept = book.compositions != 0 ? book.kept_tasks : 0;
  if (capacity && pool.stats.queued > static_cast<std::uint64_t>(*capacity) + kept) {
    return broken(invariant::exact_capacity, "{} tasks are queued, with a capacity of {}",
                  pool.stats.queued, *capacity);
  }

  // A task that is neither in the queue nor with a submitter that is busy, is with one that waits.
  std::uint64_t accounted = std::max<std::uint64_t>(pool.stats.queued, tasks.accepted);
  // Beyond the capacity, a bulk call's members show only as entries.
  if (const std::uint64_t entries = pool.entries; book.may_overflow()) {
    accounted = std::max(accounted, std::min(entries, tasks.accepted + tasks.in_bulk));
  }
  bool waits_regardless = false;
  ledger::for_each_actor(book, [&](int /*actor*/, const activity& doing) {
    const operation* step = doing.step;
    if (step == nullptr) return;
    waits_regardless = waits_regardless || step->kind == op::try_execute;
    if (doing.hosting && is_bulk(step->kind)) accounted += static_cast<std::uint64_t>(step->count);
  });
  if (tasks.of(fate::queued) <= accounted) return {};
  const bool may_start = pool.stats.workers < pool.max && book.failed_starts == 0;
  const char* why = pool.state != run_state::running          ? "the pool is shut down"
                    : !pool.blocks && !waits_regardless       ? "the policy is not block"
                    : may_start || queue_has_room(book, pool) ? "there is room"
                                                              : nullptr;
  if (why == nullptr) return {};
  return broken(blame_for_no_room(book), "a submitter waits although {}", why);
}

// Ended tasks are swept out of the queue once they are this many, and half of its entries.
finding check_footprint(const ledger& book, const pool_view& pool, const tally& tasks) {
  constexpr std::uint64_t unswept = 256;
  const std::uint64_t live = tasks.of(fate::queued) + book.unnumbered_tasks;
  if (pool.entries <= live + std::max(live, unswept)) return {};
  return broken(invariant::bounded_footprint,
                "the queue holds {} entries for at most {} live tasks", pool.entries, live);
}

finding check_part_errors(const ledger& book) {
  if (book.compositions != 0 || book.part_errors == book.part_errors_seen) return {};
  return broken(invariant::futures_complete,
                "parts threw {} exceptions, but waiters and on_error got {}",
                book.part_errors.get(), book.part_errors_seen.get());
}

finding check_counts(const ledger& book, const statistics& now, const tally& tasks) {
  struct count {
    const char* name;
    std::uint64_t reported;
    std::uint64_t least;
    std::uint64_t slack = 0;
  };
  const std::uint64_t unnumbered = book.unnumbered_tasks;
  const std::uint64_t unexplained = tasks.of(fate::dropped);
  const std::uint64_t rejected = tasks.of(fate::rejected) + tasks.in_handlers;
  const std::uint64_t discarded = tasks.of(fate::discarded) + tasks.of(fate::evicted);
  const std::uint64_t unrun = now.rejected + now.discarded + now.cancelled + now.handed_back;
  for (const count& each : std::initializer_list<count>{
           {"completed", now.completed, tasks.of(fate::completed), unnumbered},
           {"failed", now.failed, tasks.of(fate::failed), unnumbered},
           {"active", now.active, tasks.of(fate::running) - tasks.in_handlers,
            book.compositions != 0 ? unnumbered : 0},
           {"queued", now.queued, least_queued(book, tasks), tasks.in_bulk + unnumbered},
           {"rejected", now.rejected, rejected, unexplained + unnumbered},
           {"discarded", now.discarded, discarded, unexplained + unnumbered},
           {"cancelled", now.cancelled, tasks.of(fate::cancelled), unexplained + unnumbered},
           {"handed_back", now.handed_back, tasks.of(fate::handed_back),
            (book.shutdown_now_called ? unexplained : 0) + unnumbered},
           {"the sum of the unrun", unrun,
            rejected + discarded + tasks.of(fate::cancelled) + tasks.of(fate::handed_back) +
                unexplained,
            unnumbered},
           {"submitted", now.submitted,
            now.completed + now.failed + now.active + now.queued + unrun},
           {"failed_starts", now.failed_starts, book.failed_starts},
           {"hook_errors", now.hook_errors, book.hook_throws},
           {"the number of before_task calls", book.before_calls, tasks.hooked_starts, unnumbered},
           {"the number of after_task calls", book.after_calls, tasks.hooked_ends, unnumbered},
           {"the number of on_error calls", book.errors_reported,
            tasks.errors_to_report + book.hook_throws, tasks.errors_in_doubt}}) {
    if (each.reported >= each.least && each.reported <= each.least + each.slack) continue;
    return broken(invariant::counts_add_up, "{} is {}, not {}{}", each.name, each.reported,
                  each.least,
                  each.slack == 0 ? "" : fmt::format(" to {}", each.least + each.slack));
  }
  return {};
}

}  // namespace

finding check_pool(const ledger& book, const pool_view& pool) {
  const tally tasks(book);
  finding found = check_stranded(book, pool, tasks);
  if (!found) found = check_forks(book, pool);
  if (!found) found = check_workers(book, pool, tasks);
  if (!found) found = check_state(book, pool);
  if (!found) found = check_capacity(book, pool, tasks);
  if (!found) found = check_counts(book, pool.stats, tasks);
  if (!found) found = check_footprint(book, pool, tasks);
  if (!found) found = check_part_errors(book);
  return found;
}

bool has_room(const ledger& book, const pool_view& pool) {
  if (pool.state != run_state::running || !book.plan.failing_starts.empty()) return false;
  if (book.has_timers) return false;  // one that comes due may take it
  if (pool.stats.workers < pool.max) return true;
  // A hand-off misses a worker that is just timing out.
  const bool may_time_out = pool.core_timeout || pool.stats.workers > pool.core;
  return queue_has_room(book, pool) && !(book.plan.options.capacity == 0 && may_time_out);
}

bool has_expiring_worker(const pool_view& pool) {
  return pool.stats.idle != 0 && pool.keep_alive_us <= limit::wait &&
         (pool.core_timeout || pool.stats.workers > pool.core);
}

}  // namespace heddle::verify
