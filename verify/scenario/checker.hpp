// The nine invariants, as functions of what a run has recorded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <heddle/detail/state_word.hpp>

#include "verify/scenario/invariant.hpp"
#include "verify/scenario/scenario.hpp"

namespace heddle::verify {

// The counts that some setting in the scenario allows.
struct worker_bounds {
  std::size_t floor = 0;  // a running pool's count never falls from here
  std::size_t ceiling = limit::workers;
};

worker_bounds bounds_of(const scenario& plan);

// states-advance and workers-counted, for one change of the state word.
finding check_transition(detail::state_word::value before, detail::state_word::value after,
                         worker_bounds bounds = {});

std::string describe_word(std::uint64_t bits);  // "running, 2 workers"

}  // namespace heddle::verify
