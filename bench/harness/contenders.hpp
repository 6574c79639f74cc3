// Who is measured. Each file in contenders/ enters itself, so linking one is all that it takes.
#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "bench/harness/comparison.hpp"

namespace heddle::bench {

struct workload {
  std::string name;
  void (*run)(benchmark::State&);
};

// May be called again with more workloads. Returns true, so that it can initialise a constant.
bool enter_contender(const std::string& name, role side, const std::vector<workload>& workloads);

// Registers WORKLOAD/CONTENDER once for each round. In a round the contenders take a workload one
// straight after another, so that they meet the same placement and the same noise.
void register_rounds(int rounds);

// Runs what the flags select and prints the comparison. Returns how many were selected.
std::size_t run_comparison();

// The names that a filter can match, as lines for a person.
std::string describe_names();

}  // namespace heddle::bench
