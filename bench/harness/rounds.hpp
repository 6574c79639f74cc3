// The interleaved run.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/load.hpp"
#include "bench/results/results.hpp"

namespace heddle::bench {

// Registers WORKLOAD/CONTENDER once for each round. In a round the contenders take a workload one
// straight after another, so that they meet the same placement and the same noise.
void register_rounds(const std::vector<load>& loads, const std::vector<std::string>& contenders,
                     int rounds);

// Runs what Google Benchmark's flags select, with progress on stderr. Nothing if they select
// nothing, or only ask for a list.
std::vector<sample> run_rounds(int runs_of_each);

}  // namespace heddle::bench
