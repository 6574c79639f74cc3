// Sets the model against what heddle-bench has measured on two cores.
#pragma once

#include <string>

#include "bench/results/results.hpp"

namespace heddle::bench {

struct verdict {
  std::string text;
  bool passed;
};

// It passes if every simulated rate is within a factor of two of the measured one, and no backend
// is behind another that it clearly beat. Throws std::invalid_argument if nothing can be compared.
verdict check_model(const results& measured);

}  // namespace heddle::bench
