#include "bench/tool/context.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "bench/harness/contenders.hpp"
#include "bench/harness/metrics.hpp"
#include "bench/harness/placement.hpp"

namespace heddle::bench {
namespace {

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return "unknown";
}

std::string system_name() {
  utsname kernel{};
  uname(&kernel);
  return std::string(kernel.sysname) + ' ' + kernel.release + ' ' + kernel.machine;
}

void append_word(std::string& list, const std::string& word) {
  list += (list.empty() ? "" : " ") + word;
}

}  // namespace

std::map<std::string, std::string> describe_context(bool busy) {
  std::map<std::string, std::string> context{
      {format_version_key, std::to_string(result_format_version)},
      {"heddle_version", HEDDLE_VERSION},
      // The library_build_type beside it describes Google Benchmark's build, not ours.
      {"heddle_build_type", HEDDLE_BUILD_TYPE},
      {"heddle_compiler", HEDDLE_COMPILER},
      {"heddle_processor", processor_name()},
      {"heddle_system", system_name()},
      {"heddle_cpus_kept_busy", busy ? "yes" : "no"},
      {"heddle_usable_cpus", std::to_string(allowed_cpu_count())}};
  const auto everyone = entrants();
  for (const auto& [name, side] : everyone) {
    if (side == role::default_backend) context[default_backend_key] = name;
    if (side == role::peer) append_word(context[peers_key], name);
  }
  std::string missing;
  for (const auto* peer : {"tbb", "asio", "folly", "taskflow", "openmp", "rayon", "java-forkjoin",
                           "java-tpe", "moodycamel-raw", "boost-lockfree", "tbb-queue",
                           "atomic-queue", "folly-mpmc", "folly-unbounded"}) {
    if (std::ranges::count(everyone, peer, &entrant::name) == 0) append_word(missing, peer);
  }
  context["heddle_missing_peers"] = missing.empty() ? "none" : missing;
  return context;
}

}  // namespace heddle::bench
