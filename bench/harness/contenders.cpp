#include "bench/harness/contenders.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "bench/harness/metrics.hpp"
#include "bench/harness/placement.hpp"

namespace heddle::bench {
namespace {

struct entry {
  sample identity;
  void (*run)(benchmark::State&);
};

// Backends stand before peers, whatever the order in which their files were initialised.
std::vector<entry>& entries() {
  static std::vector<entry> all;
  return all;
}

std::string name_of(const entry& entered) {
  return entered.identity.workload + '/' + entered.identity.contender;
}

std::vector<std::string> names_in(std::string sample::* field) {
  std::vector<std::string> names;
  for (const auto& entered : entries()) {
    const auto& name = entered.identity.*field;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

void run_between_probes(benchmark::State& state, void (*run)(benchmark::State&)) {
  state.counters[probe_before_counter] = probe_placement();
  run(state);
  state.counters[probe_after_counter] = probe_placement();
}

class comparison_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const auto& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const auto& name = run.run_name.function_name;
      auto& taken = samples_.emplace_back(std::ranges::find(entries(), name, name_of)->identity);
      for (const auto& [counter, value] : run.counters) taken.counters[counter] = value;
      show_progress(fmt::format("run {}: {}", samples_.size(), name));
    }
  }

  void Finalize() override {
    show_progress("");
    // Random interleaving must not shuffle the rows and columns.
    std::ranges::sort(samples_, {}, [](const sample& run) {
      return std::ranges::find(entries(), run.workload + '/' + run.contender, name_of);
    });
    fmt::print("\n{}", format_comparison(samples_));
  }

 private:
  static void show_progress(const std::string& line) {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K{}", line);
  }

  std::vector<sample> samples_;
};

}  // namespace

bool enter_contender(const std::string& name, role side, const std::vector<workload>& workloads) {
  const auto is_peer = [](const entry& entered) { return entered.identity.side == role::peer; };
  for (const auto& job : workloads) {
    const auto place =
        side == role::peer ? entries().end() : std::ranges::find_if(entries(), is_peer);
    entries().insert(place, {{job.name, name, side, {}}, job.run});
  }
  return true;
}

void register_rounds(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (const auto& job : names_in(&sample::workload)) {
      for (const auto& entered : entries()) {
        if (entered.identity.workload != job) continue;
        benchmark::RegisterBenchmark(name_of(entered).c_str(), run_between_probes, entered.run)
            ->UseRealTime();
      }
    }
  }
}

std::size_t run_comparison() {
  comparison_reporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter);
}

std::string describe_names() {
  return fmt::format(
      "Benchmarks are named WORKLOAD/CONTENDER/real_time.\nWorkloads: {}\n"
      "Contenders: {}\n",
      fmt::join(names_in(&sample::workload), " "), fmt::join(names_in(&sample::contender), " "));
}

}  // namespace heddle::bench
