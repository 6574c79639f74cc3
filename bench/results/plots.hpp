// What is plotted. Each plot is an SVG, and holds one placement of the cores.
#pragma once

#include <string>
#include <vector>

#include "bench/results/results.hpp"

namespace heddle::bench {

struct plot_section {
  std::string heading;
  std::vector<std::string> plots;
};

std::vector<plot_section> plot_sections(const results& found);

// heddle, Java and the best C++ peer on the main workloads. Throws std::invalid_argument if the
// results have none of them.
std::string headline_plot(const results& found);

// One page that needs no other file, and no script.
std::string html_report(const results& found);

}  // namespace heddle::bench
