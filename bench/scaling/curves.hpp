// The default backend's rates against cores: simulated, and measured as far as there are results.
// The model does not agree with measurement on all the others.
#pragma once

#include <string>
#include <vector>

#include "bench/results/gnuplot.hpp"
#include "bench/results/results.hpp"
#include "bench/scaling/model/machine.hpp"

namespace heddle::bench {

struct sweep {
  machine shape;
  std::vector<int> cores;
  std::vector<std::string> loads;
};

std::vector<std::string> scaling_load_names();

// The simulated curves are the dashed ones.
line_chart trace_curves(const sweep& wanted, const results& measured);

std::string format_curves(const line_chart& chart, const machine& shape);

}  // namespace heddle::bench
