// The table that sets the backends beside the peers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heddle::bench {

enum class role : std::uint8_t { backend, default_backend, peer };

struct sample {
  std::string workload;
  std::string contender;
  role side;
  std::map<std::string, double> counters;
};

// A table for each metric, with a row for each workload and placement, and the median of each
// contender's samples there. Rows and columns keep the order in which they first appear.
std::string format_comparison(const std::vector<sample>& samples);

}  // namespace heddle::bench
