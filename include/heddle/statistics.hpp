#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include <heddle/histogram.hpp>

namespace heddle {

// A pool's counts. Exact while the pool is at rest. Otherwise a task on its way between two counts
// may be in neither or in both, so `submitted` may fall between two calls.
struct statistics {
  std::size_t workers = 0;          // live or being started
  std::size_t largest_workers = 0;  // the most at once
  std::size_t idle = 0;             // workers that wait for a task

  std::uint64_t submitted = 0;    // the sum of the next eight
  std::size_t active = 0;         // running, on a worker or on their submitter
  std::size_t queued = 0;         // without entries that only keep a slot
  std::uint64_t completed = 0;    // returned
  std::uint64_t failed = 0;       // threw
  std::uint64_t rejected = 0;     // refused, or given to a rejection handler
  std::uint64_t discarded = 0;    // dropped by the policy, or evicted
  std::uint64_t cancelled = 0;    // before they started
  std::uint64_t handed_back = 0;  // by `shutdown_now`

  std::uint64_t hook_errors = 0;    // calls of hooks that threw
  std::uint64_t failed_starts = 0;  // threads that could not be started

  // From submission to start, of the tasks that have ended. Needs `options::metrics`.
  histogram queue_wait{};
  // How long those tasks ran. Needs `options::metrics`.
  histogram run_time{};
  // How long the workers were not idle, added up. Needs `options::metrics`.
  std::chrono::nanoseconds busy_time{};
};

}  // namespace heddle
