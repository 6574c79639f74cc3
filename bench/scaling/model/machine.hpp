// A simulated machine. docs/scaling.md says what it models, and where its figures come from.
#pragma once

#include <functional>

namespace heddle::bench {

inline constexpr int most_simulated_cores = 128;

struct machine {
  int cores = 2;
  int cores_to_a_cache = 8;
  // What `probe_placement` gives for two cores that share a cache, and for two that do not.
  double near_ns = 45;
  double far_ns = 218;
};

// Runs `program`, which is compiled as CMakeLists.txt says, and returns its result. Its threads,
// clocks and sleeps are the machine's. It runs in a child process, so it changes nothing here.
// Throws std::runtime_error if it crashes or deadlocks.
double simulate(const machine& shape, const std::function<double()>& program);

// For such a program: keeps its core busy for so long.
void compute_for(double nanoseconds);

}  // namespace heddle::bench
