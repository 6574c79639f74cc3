// The rest of heddle's API, which the peers do not share. It is compiled once, on any_executor.
#pragma once

#include <vector>

#include <heddle/any_executor.hpp>

#include "bench/harness/contenders.hpp"

namespace heddle::bench {

// Sets the capacity, if the backend needs one, so that the load fits.
using executor_maker = any_executor (*)(const load& what, options settings);

std::vector<workload> call_workloads(executor_maker make);

}  // namespace heddle::bench
