#include "bench/scaling/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "bench/harness/catalogue.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/results/tables.hpp"
#include "bench/scaling/loads.hpp"

namespace heddle::bench {
namespace {

constexpr double allowed_error = 2;
constexpr std::size_t least_runs = 3;

struct comparison {
  std::string backend;
  figure real;
  double model;
};

// Two cores as far apart as the probes found them.
machine machine_for(const results& measured, placement where) {
  std::vector<double> probes;
  for (const sample& run : measured.samples) {
    if (placement_of(run) == where) probes.push_back(run.counters.at(probe_before_counter));
  }
  if (where == placement::near) return {.near_ns = median(probes)};
  return {.cores_to_a_cache = 1, .far_ns = median(probes)};
}

std::vector<comparison> compare_row(const results& measured, const row& line) {
  const auto loads = catalogue(workload_set::wide, 2);
  const auto what = std::ranges::find(loads, line.workload, &load::name);
  if (what == loads.end() || line.where == placement::unprobed) return {};
  const auto backends = simulated_backends();
  const machine shape = machine_for(measured, line.where);
  std::vector<comparison> all;
  for (const cell* one : ranked(line, is_backend)) {
    const std::string& name = one->who.name;
    if (one->value->runs < least_runs || std::ranges::count(backends, name) == 0) continue;
    if (!can_simulate(name, *what)) continue;
    all.push_back({name, *one->value, task_rate.scale * simulated_rate(shape, name, *what)});
  }
  return all;
}

}  // namespace

verdict check_model(const results& measured) {
  table shown{"The model against measurement, in millions of tasks a second",
              {{"workload", "cores", "backend", "measured", "simulated", "ratio", "fault"}}};
  int far_off = 0;
  int pairs = 0;
  int reversed = 0;
  for (const row& line : rows_of(measured, task_rate)) {
    const auto all = compare_row(measured, line);
    for (const auto& [backend, real, model] : all) {
      std::string faults;
      if (model > allowed_error * real.median || real.median > allowed_error * model) {
        faults = " too far off";
        ++far_off;
      }
      for (const comparison& other : all) {
        const ratio lead = ratio_of(real, other.real, task_rate);
        if (lead.times_better <= 1 || lead.strength != evidence::clear) continue;
        ++pairs;
        if (model > other.model) continue;
        faults += " behind " + other.backend;
        ++reversed;
      }
      shown.lines.push_back({line.workload, name_of(line.where), backend, format_figure(real),
                             format_number(model), fmt::format("{:.2f}", model / real.median),
                             faults});
    }
  }
  const auto rates = shown.lines.size() - 1;
  if (rates == 0) {
    throw std::invalid_argument(
        "no backend has three runs, in one placement, of a load that can be simulated");
  }
  const bool passed = far_off == 0 && reversed == 0;
  return {
      format_table(shown) +
          fmt::format("{}: {} of {} rates are off by more than {}x, and {} of {} clear leads "
                      "are reversed.\n",
                      passed ? "Passed" : "FAILED", far_off, rates, allowed_error, reversed, pairs),
      passed};
}

}  // namespace heddle::bench
