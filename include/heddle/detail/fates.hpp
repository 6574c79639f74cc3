// The ways in which an accepted task ends, and their counts. In each, the callable is destroyed
// and the fate is counted before the future becomes ready.
#pragma once

#include <algorithm>
#include <cstdio>
#include <exception>
#include <utility>
#include <vector>

#include <heddle/detail/job_entry.hpp>
#include <heddle/detail/pool.hpp>
#include <heddle/detail/visit.hpp>
#include <heddle/detail/worker_loop.hpp>

namespace heddle::detail {

HEDDLE_CORE void throw_cancelled(cancel_reason reason) { throw cancelled_error(reason); }

HEDDLE_CORE void loose_job::run(job& state, const std::stop_token& stop) noexcept {
  if (!state.claim()) return state.release(job::entry_reference);
  state.finish(exception_of([&] { state.run(stop); }), job::entry_reference);
}

HEDDLE_CORE void loose_job::discard(job& state) noexcept {
  if (!state.claim()) return state.release(job::entry_reference);
  state.destroy_callable();
  state.finish_unrun(cancel_reason::discarded, job::entry_reference);
}

// The text lives as long as `error`.
inline const char* describe(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

[[gnu::noinline]] HEDDLE_CORE void pool::report(const std::exception_ptr& error) noexcept {
  const auto print = [this](const std::exception_ptr& uncaught) {
    std::fprintf(stderr, "heddle: uncaught exception in pool %llu%s%s: %s\n",
                 static_cast<unsigned long long>(number_), options_.name.empty() ? "" : ", ",
                 options_.name.c_str(), describe(uncaught));
  };
  if (!options_.on_error) return print(error);
  if (const auto second = exception_of([&] { options_.on_error(error); })) {
    hook_errors_.fetch_add(1, std::memory_order_relaxed);
    print(second);
  }
}

HEDDLE_CORE void pool::run_for_waiter(job& claimed, seat& place) noexcept {
  place.dead_entries.add();
  place.begun.add();
  run_claimed(claimed, place, job::no_reference);
}

HEDDLE_CORE void pool::finish_cancelling(job& claimed, cancel_reason reason) noexcept {
  lock_type lock(mutex_);
  const visit guest(*this, lock);
  claimed.hold();
  dead_entries_.fetch_add(1, std::memory_order_relaxed);
  claimed.destroy_callable();
  count(reason);
  claimed.finish_unrun(reason, job::no_reference);
}

HEDDLE_CORE void pool::drop(task& work, cancel_reason reason) noexcept {
  job* state = job_entry::unwrap(work);
  if (state == nullptr) {
    work.reset();
    count(reason);
  } else if (claim_entry(*state)) {
    state->destroy_callable();
    count(reason);
    state->finish_unrun(reason, job::entry_reference);
  }
}

// `unrun` has room.
HEDDLE_CORE void pool::hand_back(task& work, std::vector<task>& unrun) noexcept {
  constexpr cancel_reason reason = cancel_reason::handed_back;
  job* state = job_entry::unwrap(work);
  if (state == nullptr && work.is_internal()) {
    drop(work, reason);
  } else if (state == nullptr) {
    count(reason);
    unrun.push_back(std::move(work));
  } else if (state->in_group()) {
    // It may refer to the bulk call's range, so it must not outlive that call.
    work = job_entry(*state);
    drop(work, cancel_reason::handed_back);
  } else if (claim_entry(*state)) {
    count(reason);
    state->finish_unrun(reason, job::no_reference);
    unrun.emplace_back(handed_back_job(*state), work.urgency());
  }
}

HEDDLE_CORE void pool::count(cancel_reason reason) noexcept {
  const bool by_policy = reason == cancel_reason::discarded || reason == cancel_reason::evicted;
  auto& counter = by_policy                              ? discarded_
                  : reason == cancel_reason::handed_back ? handed_back_
                                                         : cancelled_;
  counter.fetch_add(1, std::memory_order_relaxed);
}

HEDDLE_CORE void pool::unseat(seat& place) noexcept {
  seats_.remove(place);
  departed_.completed.add(place.completed.value());
  departed_.failed.add(place.failed.value());
  departed_.dead_entries.add(place.dead_entries.value());
}

HEDDLE_CORE statistics pool::stats() const {
  const std::lock_guard lock(mutex_);
  statistics now{.workers = word_.workers(),
                 .largest_workers = largest_workers_,
                 .idle = searchers_.load(std::memory_order_relaxed) + sleepers_.size(),
                 .completed = departed_.completed.value(),
                 .failed = departed_.failed.value(),
                 .rejected = rejected_.load(std::memory_order_relaxed),
                 .discarded = discarded_.load(std::memory_order_relaxed),
                 .cancelled = cancelled_.load(std::memory_order_relaxed),
                 .handed_back = handed_back_.load(std::memory_order_relaxed),
                 .hook_errors = hook_errors_.load(std::memory_order_relaxed),
                 .failed_starts = failed_starts_};
  std::uint64_t seats_dead = departed_.dead_entries.value();
  for (const seat* place = seats_.oldest(); place != nullptr; place = place->newer) {
    const std::uint64_t begun = place->begun.value();
    const std::uint64_t completed = place->completed.value();
    const std::uint64_t failed = place->failed.value();
    now.completed += completed;
    now.failed += failed;
    seats_dead += place->dead_entries.value();
    now.active += begun - std::min(begun, completed + failed);
  }
  const auto entries = static_cast<std::int64_t>(queue_size());
  const std::int64_t dead =
      dead_entries_.load(std::memory_order_relaxed) + static_cast<std::int64_t>(seats_dead);
  now.queued = static_cast<std::size_t>(entries - std::clamp<std::int64_t>(dead, 0, entries));
  now.submitted = now.active + now.queued + now.completed + now.failed + now.rejected +
                  now.discarded + now.cancelled + now.handed_back;
  return now;
}

}  // namespace heddle::detail
