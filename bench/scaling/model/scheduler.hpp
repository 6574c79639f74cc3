// The machine's threads are fibers, each with a clock of its own, and the one that is furthest
// behind runs next. They share the cores as under a plain round-robin scheduler.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <limits>

#include <boost/context/detail/fcontext.hpp>

#include "bench/scaling/model/machine.hpp"

namespace heddle::bench::model {

inline constexpr double forever = std::numeric_limits<double>::infinity();
inline constexpr int no_core = -1;

// A core runs ahead of a load that misses, so later loads can miss at the same time.
struct shadow {
  double began;
  std::uint64_t ends_at;        // By the thread's count of accesses.
  const std::uintptr_t* words;  // Of the last line that missed.
};

struct thread {
  double clock = 0;
  double stores_done = 0;  // When the lines of all its stores will have arrived.
  std::uint64_t accesses = 0;
  shadow last_miss{};
  double slice_end = 0;
  double interrupted = 0;  // Time that it has lost, and that its clock does not show yet.
  int core = no_core;
  int last_core = 0;

  const void* sleeps_on = nullptr;
  double asleep_since = 0;
  unsigned turn = 0;  // Its entry in the agenda counts only if it has this number.

  void* (*body)(void*) = nullptr;
  void* argument = nullptr;
  bool has_ended = false;
  pthread_t native{};  // Whose stack and thread-local storage it uses.
  boost::context::detail::fcontext_t suspended = nullptr;
};

// Null outside a simulation.
inline constinit thread* running = nullptr;
inline constinit machine simulated{};
// Until then, no other thread has anything to do.
inline constinit double horizon = 0;

// From half to one and a half times as long, at random. With exact times, threads fall
// into lockstep as real ones never do.
double roughly(double nanoseconds);

void let_others_catch_up();

// Returns once no thread is more than `slack` behind this one.
inline void keep_in_step(double slack = 0) {
  if (running->clock - slack > horizon) let_others_catch_up();
}

pthread_t start_thread(void* (*body)(void*), void* argument);
void join_thread(pthread_t native);

// These two charge for what the kernel does, but not for the call.
void sleep_on(const void* address, double until);
void wake(const void* address, bool all);

void yield_core();
// Takes so long from each other running thread. False if there is none.
bool interrupt_others(double nanoseconds);

}  // namespace heddle::bench::model
