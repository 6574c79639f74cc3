// heddle-bench: its own flags, then Google Benchmark's.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/harness/contenders.hpp"
#include "bench/harness/metrics.hpp"

namespace heddle::bench {
namespace {

constexpr int misuse = 2;

struct settings {
  int rounds = 5;
  double min_time = 0.05;
  int repetitions = 1;
  std::string out;
};

// Google Benchmark's own flags are named here only where it would take a bad value or exit 1.
void declare_flags(CLI::App& app, settings& chosen) {
  app.allow_extras();
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("--rounds", chosen.rounds, "Times that the contenders take turns at each workload")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--benchmark_min_time", chosen.min_time, "Seconds that a run lasts, at least")
      ->check(CLI::Range(1e-6, 10.0))
      ->capture_default_str();
  app.add_option("--benchmark_repetitions", chosen.repetitions,
                 "Runs of each benchmark in random order, in place of the rounds")
      ->check(CLI::Range(1, 1000));
  app.add_option("--benchmark_out", chosen.out, "Save every run in this file, as JSON");
  app.footer(describe_names() +
             "\n--benchmark_format gives Google Benchmark's own output in place of the table.\n"
             "Its flags:");
}

// Google Benchmark empties its file before it reads the filter. So that a mistyped or interrupted
// run keeps the earlier results, it writes a draft, which replaces them at the end.
class result_file {
 public:
  explicit result_file(const std::string& path) : path_(path), draft_(path) {
    if (path.empty()) return;
    std::error_code unreadable;  // Then it cannot be written either.
    const auto present = std::filesystem::symlink_status(path, unreadable);
    if (!exists(present) || is_regular_file(present)) draft_ += ".part";
    if (!std::ofstream(draft_, std::ios::app)) throw std::invalid_argument("cannot write " + path);
  }

  ~result_file() {
    if (draft_ != path_) std::remove(draft_.c_str());
  }

  const std::string& draft() const { return draft_; }

  void keep() const {
    if (draft_ != path_) std::filesystem::rename(draft_, path_);
  }

 private:
  std::string path_;
  std::string draft_;
};

[[noreturn]] void refuse_flags() {
  benchmark::PrintDefaultHelp();
  throw std::invalid_argument("unknown flag or value; those above are valid, and --rounds=N");
}

void initialize_google_benchmark(std::vector<std::string>& arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](auto& text) { return text.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, pointers.data(), refuse_flags);
  if (benchmark::ReportUnrecognizedArguments(count, pointers.data())) refuse_flags();

  benchmark::AddCustomContext("heddle_format_version", std::to_string(result_format_version));
  benchmark::AddCustomContext("heddle_version", HEDDLE_VERSION);
  // The library_build_type beside it describes Google Benchmark's build, not ours.
  benchmark::AddCustomContext("heddle_build_type", HEDDLE_BUILD_TYPE);
  benchmark::AddCustomContext("heddle_compiler", HEDDLE_COMPILER);
  benchmark::AddCustomContext("heddle_missing_peers", HEDDLE_MISSING_PEERS);
}

int run(int argc, char** argv) {
  CLI::App app("Measures heddle's backends beside other thread pools.", "heddle-bench");
  settings chosen;
  declare_flags(app, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) != 0) return misuse;
    benchmark::PrintDefaultHelp();
    return 0;
  }

  const result_file results(chosen.out);
  const bool repeats = app.count("--benchmark_repetitions") > 0;
  std::vector<std::string> arguments{
      argv[0], fmt::format("--benchmark_min_time={}", chosen.min_time),
      fmt::format("--benchmark_repetitions={}", chosen.repetitions),
      fmt::format("--benchmark_enable_random_interleaving={}", repeats),
      "--benchmark_out=" + results.draft()};
  const auto extras = app.remaining();
  arguments.insert(arguments.end(), extras.begin(), extras.end());
  initialize_google_benchmark(arguments);

  const auto given = [&](const char* flag) {
    return std::ranges::any_of(extras, [&](const auto& extra) { return extra.starts_with(flag); });
  };
  const bool lists = given("--benchmark_list_tests");
  const bool one_round = lists || (repeats && app.count("--rounds") == 0);
  register_rounds(one_round ? 1 : chosen.rounds);
  // The table needs each run's probes, which aggregates have lost.
  const bool plain = given("--benchmark_format") || given("--benchmark_report_aggregates_only") ||
                     given("--benchmark_display_aggregates_only");
  if ((plain ? benchmark::RunSpecifiedBenchmarks() : run_comparison()) == 0) {
    fmt::print(stderr, "{}", describe_names());
    return misuse;
  }
  if (!lists) results.keep();
  return 0;
}

}  // namespace
}  // namespace heddle::bench

int main(int argc, char** argv) {
  const auto report = [](const std::exception& error, int status) {
    std::fflush(stdout);
    fmt::print(stderr, "heddle-bench: {}\n", error.what());
    return status;
  };
  try {
    return heddle::bench::run(argc, argv);
  } catch (const std::invalid_argument& error) {
    return report(error, heddle::bench::misuse);
  } catch (const std::exception& error) {
    return report(error, 1);
  }
}
