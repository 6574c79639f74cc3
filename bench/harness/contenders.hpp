// Who is measured. Each file in contenders/ enters itself, so linking one is all that it takes.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "bench/harness/load.hpp"
#include "bench/results/results.hpp"

namespace heddle::bench {

using runner = std::function<void(benchmark::State&)>;

// How a contender runs a load; empty if it cannot.
using runner_source = std::function<runner(const load&)>;

// A workload outside the catalogue. It joins the wide set.
struct workload {
  std::string name;
  runner run;
};

// Either may be called again for the same contender. They return true, to initialise a constant.
bool enter_contender(const std::string& name, role side, runner_source source);
bool enter_contender(const std::string& name, role side, const std::vector<workload>& workloads);

// Backends stand before peers, whatever the order in which their files were initialised.
std::vector<entrant> entrants();
std::vector<load> loads_entered_by_name();
runner runner_for(const std::string& contender, const load& what);

}  // namespace heddle::bench
