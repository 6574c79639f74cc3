// heddle-bench's loads, on a simulated machine.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/load.hpp"
#include "bench/scaling/model/machine.hpp"

namespace heddle::bench {

// The default comes first.
std::vector<std::string> simulated_backends();

// Bursts, batches of futures and trees, on a queue with no bound; and `fib` on the default backend.
bool can_simulate(const std::string& backend, const load& what);

// Tasks or forks a second.
double simulated_rate(const machine& shape, const std::string& backend, const load& what);

}  // namespace heddle::bench
