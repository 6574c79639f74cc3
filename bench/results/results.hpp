// What a run of heddle-bench found, whether it has just ended or was saved.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/results/role.hpp"

namespace heddle::bench {

struct entrant {
  std::string name;
  role side;
};

struct sample {
  std::string workload;
  std::string contender;
  std::map<std::string, double> counters;
};

// From WORKLOAD/CONTENDER/real_time.
inline sample sample_named(const std::string& name) {
  const auto first = name.find('/');
  const auto last = name.rfind('/');
  return {name.substr(0, first), first < last ? name.substr(first + 1, last - first - 1) : "", {}};
}

// The context's keys that say who is who. Any other contender is a backend.
inline constexpr const char* default_backend_key = "heddle_default_backend";
inline constexpr const char* peers_key = "heddle_peers";
inline constexpr const char* format_version_key = "heddle_format_version";

struct results {
  std::map<std::string, std::string> context;  // The machine and the build.
  std::vector<sample> samples;
};

// Throws std::invalid_argument, which names the file and the fault.
results read_results(const std::string& path);

}  // namespace heddle::bench
