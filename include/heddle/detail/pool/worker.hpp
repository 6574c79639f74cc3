#pragma once

#include <cstddef>
#include <mutex>
#include <stop_token>

#include <heddle/detail/base/cpu.hpp>
#include <heddle/detail/base/fairness.hpp>
#include <heddle/detail/base/spin.hpp>
#include <heddle/detail/base/wait_list.hpp>
#include <heddle/detail/job/participant.hpp>
#include <heddle/detail/pool/meters.hpp>
#include <heddle/detail/pool/pool_thread.hpp>
#include <heddle/task.hpp>

namespace heddle::detail {

class pool;

// A function that takes one is called with the pool's mutex held.
using pool_lock = std::unique_lock<std::mutex>;

// Its fields belong to its thread, unless they say otherwise.
struct alignas(writer_spacing) worker : participant, waiter {
  const thread_context* context = nullptr;  // of its own thread, and not of a stand-in
  adaptive_spin spin;
  fairness turns;
  bool has_just_stolen = false;
  bool is_searcher = false;
  int links_lost = 0;  // in a row; see `idle_workers::leave_chain_to_other`
  deadline idle_since = never;
  deadline trim_due = never;
  work_lane* lane = nullptr;  // from its first local work until it sleeps

  // Follows the pool's, so that jobs which take a token do not all register in one place.
  std::stop_source stop;
  const std::stop_token stop_token = stop.get_token();

  pool_thread thread;  // the pool's mutex
  std::size_t index = 0;

  // Of its latest sleep. They are written under the pool's mutex.
  int last_cpu = -1;
  bool may_expire = false;
  bool was_woken_from_other_cpu = false;  // by a submitter

  // Whoever starts or wakes the worker may bring it a task.
  event delivered;
  task delivery;
  bool expects_delivery = true;

  worker_meter meter;
};

inline worker* as_worker(participant* self) noexcept {
  return self != nullptr && self->is_worker ? static_cast<worker*>(self) : nullptr;
}

}  // namespace heddle::detail
