// The workloads that have names.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/harness/load.hpp"

namespace heddle::bench {

// Each of the first three holds the one before it, and `wide` holds the next three too. In
// `neighbour` threads often wait for each other, and so suffer most on a busy machine.
enum class workload_set : std::uint8_t {
  quick,
  standard,
  wide,
  neighbour,
  fork_join,
  queues,
  scaling
};

// The sweeps over threads reach twice `cpus`.
std::vector<load> catalogue(workload_set set, int cpus);

// The `queues` set for each of these numbers of threads, or for the usual sweep if there are none.
// A thread works for about `delay_ns` after each call.
std::vector<load> queue_set(std::vector<int> threads, std::int64_t delay_ns, int cpus);

// One point of each curve in the `scaling` set: loads of so many threads in all, named CURVE-Nc.
std::vector<load> scaling_loads(int cores);

// Names a burst after its settings, and sizes it so that an iteration is short. Throws
// std::invalid_argument if it cannot be.
load custom_burst(load settings, int cpus);

}  // namespace heddle::bench
