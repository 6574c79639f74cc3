#include "bench/scaling/curves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "bench/harness/catalogue.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/results/tables.hpp"
#include "bench/scaling/loads.hpp"

namespace heddle::bench {
namespace {

std::string curve_of(const load& point) { return point.name.substr(0, point.name.rfind('-')); }

load point_on(const std::string& name, int cores) {
  const auto all = scaling_loads(cores);
  return *std::ranges::find(all, name, curve_of);
}

// On a large machine the probe's placement says little of a run, so all runs count.
std::vector<double> measured_rates(const results& measured, const std::string& backend,
                                   const load& point) {
  std::vector<double> rates;
  for (const sample& run : measured.samples) {
    if (run.workload != point.name || run.contender != backend) continue;
    if (run.counters.contains(task_rate.counter))
      rates.push_back(run.counters.at(task_rate.counter));
  }
  return rates;
}

}  // namespace

std::vector<std::string> scaling_load_names() {
  std::vector<std::string> names;
  std::ranges::transform(scaling_loads(2), back_inserter(names), curve_of);
  return names;
}

line_chart trace_curves(const sweep& wanted, const results& measured) {
  line_chart chart{
      "Simulated rates against cores", "Cores", "Million tasks or forks a second", {}, {}};
  for (const int cores : wanted.cores) chart.x_ticks[cores] = std::to_string(cores);
  const std::string backend = simulated_backends().front();
  for (int colour = 0; const auto& name : wanted.loads) {
    std::fprintf(stderr, "Simulating %s\n", name.c_str());
    curve model{name + ", simulated", colour, true, {}};
    curve real{name + ", measured", colour++, false, {}};
    for (const int cores : wanted.cores) {
      machine shape = wanted.shape;
      shape.cores = cores;
      const load point = point_on(name, cores);
      model.points[cores] = task_rate.scale * simulated_rate(shape, backend, point);
      const auto rates = measured_rates(measured, backend, point);
      if (!rates.empty()) real.points[cores] = task_rate.scale * median(rates);
    }
    chart.curves.push_back(model);
    if (real.points.empty()) continue;
    chart.curves.push_back(real);
    chart.title = "Simulated and measured rates against cores";
  }
  return chart;
}

std::string format_curves(const line_chart& chart, const machine& shape) {
  table shown{chart.title + ", in millions of tasks or forks a second", {{"cores"}}};
  for (const auto& [cores, label] : chart.x_ticks) shown.lines[0].push_back(label);
  for (const curve& each : chart.curves) {
    auto& line = shown.lines.emplace_back(1, each.name);
    for (const auto& [cores, label] : chart.x_ticks) {
      line.push_back(each.points.contains(cores) ? format_number(each.points.at(cores)) : "-");
    }
  }
  return format_table(shown) + fmt::format(
                                   "The simulated cores share a cache in groups of {}. A line "
                                   "takes {} ns within a group, "
                                   "and {} ns between two.\nSimulated rates are no forecast: "
                                   "docs/scaling.md says where the model is wrong.\n",
                                   shape.cores_to_a_cache, shape.near_ns, shape.far_ns);
}

}  // namespace heddle::bench
