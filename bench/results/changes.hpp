// What changed from one set of results to another.
#pragma once

#include <string>

#include "bench/results/results.hpp"

namespace heddle::bench {

struct changes {
  std::string text;
  int compared = 0;     // Backends' figures with enough runs, in one placement, in both.
  int regressions = 0;  // Those that are worse by more than the threshold, and clear of the noise.
};

changes changes_between(const results& before, const results& after, double threshold_percent);

}  // namespace heddle::bench
