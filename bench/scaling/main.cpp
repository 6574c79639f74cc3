// heddle-scaling: simulates the pool on 2 to 128 cores, or checks the model that does so.

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "bench/scaling/check.hpp"
#include "bench/scaling/curves.hpp"
#include "src/files/output.hpp"

namespace heddle::bench {
namespace {

struct request {
  sweep wanted{{}, {2, 4, 8, 16, 32, 64, 128}, scaling_load_names()};
  std::vector<std::string> result_paths;
  std::string plot_path;
  bool checks = false;
};

void declare_flags(CLI::App& app, request& asked) {
  auto* const saved = app.add_option("results", asked.result_paths,
                                     "Saved by heddle-bench; `--set scaling` for measured curves");
  auto* const check = app.add_flag("--check", asked.checks,
                                   "Exit 1 unless the model agrees with results from two CPUs")
                          ->needs(saved);
  const auto add = [&](const char* name, auto& value, const char* help) {
    return app.add_option(name, value, help)->excludes(check)->capture_default_str();
  };
  const auto add_list = [&](const char* name, auto& values, const char* help) {
    return add(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  sweep& wanted = asked.wanted;
  add_list("--cores", wanted.cores, "With commas between")
      ->check(CLI::Range(2, most_simulated_cores));
  add_list("--loads", wanted.loads, "Likewise")
      ->transform(CLI::IsMember(scaling_load_names(), CLI::ignore_case));
  add("--cores-to-a-cache", wanted.shape.cores_to_a_cache, "How many cores are near each other")
      ->check(CLI::Range(1, most_simulated_cores));
  add("--near-ns", wanted.shape.near_ns, "What a cache line takes between two of those")
      ->check(CLI::Range(1.0, 2000.0));
  add("--far-ns", wanted.shape.far_ns, "And between any others")->check(CLI::Range(1.0, 2000.0));
  add("--plot", asked.plot_path, "Draw the curves in this file, as SVG");
}

results read_all(const request& asked) {
  results all;
  for (const auto& path : asked.result_paths) {
    results found = read_results(path);
    if (asked.checks && found.context["heddle_usable_cpus"] != "2") {
      throw std::invalid_argument(path + " is not from two CPUs; run heddle-bench under taskset");
    }
    if (std::error_code missing; std::filesystem::equivalent(path, asked.plot_path, missing)) {
      throw std::invalid_argument(path + " holds the results, and would be overwritten");
    }
    all.context = found.context;
    std::ranges::move(found.samples, back_inserter(all.samples));
  }
  return all;
}

void show_curves(const request& asked, const results& measured) {
  const machine& shape = asked.wanted.shape;
  if (std::isnan(shape.near_ns + shape.far_ns)) throw std::invalid_argument("nan is not a number");
  if (!asked.plot_path.empty()) {
    files::require_writable(asked.plot_path);
    require_gnuplot();
  }
  const line_chart chart = trace_curves(asked.wanted, measured);
  files::flush_standard_output(format_curves(chart, shape));
  if (asked.plot_path.empty()) return;
  files::replace_file(asked.plot_path, draw(chart));
  std::fprintf(stderr, "Saved %s\n", asked.plot_path.c_str());
}

int run(int argc, char** argv) {
  CLI::App app("Simulates heddle's default pool on 2 to 128 cores.", "heddle-scaling");
  request asked;
  declare_flags(app, asked);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    files::flush_standard_output(app.help());
    return 0;
  }
  const results measured = read_all(asked);
  if (!asked.checks) {
    show_curves(asked, measured);
    return 0;
  }
  const verdict found = check_model(measured);
  files::flush_standard_output(found.text);
  return found.passed ? 0 : 1;
}

}  // namespace
}  // namespace heddle::bench

int main(int argc, char** argv) try {
  heddle::files::survive_failed_writes();
  return heddle::bench::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "heddle-scaling: %s\n", error.what());
  return 2;
}
