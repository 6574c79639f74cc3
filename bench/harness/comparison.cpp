#include "bench/harness/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "bench/harness/metrics.hpp"
#include "bench/harness/placement.hpp"
#include "bench/harness/statistics.hpp"

namespace heddle::bench {
namespace {

using sample_list = std::vector<sample>;
using table_row = std::vector<std::string>;

placement placement_of(const sample& run) {
  return classify_placement(run.counters.at(probe_before_counter),
                            run.counters.at(probe_after_counter));
}

template <class Predicate>
sample_list those(sample_list runs, Predicate wanted) {
  std::erase_if(runs, [&](const sample& run) { return !wanted(run); });
  return runs;
}

// The first run with each value of the field.
sample_list distinct(const sample_list& runs, std::string sample::* field) {
  sample_list firsts;
  for (const auto& run : runs) {
    if (std::ranges::count(firsts, run.*field, field) == 0) firsts.push_back(run);
  }
  return firsts;
}

std::optional<double> median_of(const sample_list& runs, const std::string& contender,
                                const metric& shown) {
  std::vector<double> values;
  for (const auto& run : runs) {
    if (run.contender == contender) values.push_back(run.counters.at(shown.counter) * shown.scale);
  }
  return values.empty() ? std::nullopt : std::optional(median(values));
}

std::string format_figure(double value) {
  return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

// Empty unless every peer has a figure in this placement: the absent one might be the best.
std::string format_lead(const sample_list& entrants, const sample_list& runs, const metric& shown) {
  std::optional<double> ours;
  std::vector<double> peers;
  for (const auto& entrant : entrants) {
    const auto value = median_of(runs, entrant.contender, shown);
    if (entrant.side == role::default_backend) ours = value;
    if (entrant.side != role::peer) continue;
    if (!value) return "";
    peers.push_back(*value);
  }
  if (!ours || peers.empty()) return "";
  const auto [least, most] = std::ranges::minmax(peers);
  return format_figure(shown.more_is_better ? *ours / most : least / *ours) + "x";
}

std::string align_columns(const std::vector<table_row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string format_table(const sample_list& runs, const metric& shown) {
  const auto columns = distinct(runs, &sample::contender);
  std::vector<table_row> rows{{"workload", "cores"}};
  for (const auto& column : columns) rows[0].push_back(column.contender);
  rows[0].emplace_back("lead");

  for (const auto& first : distinct(runs, &sample::workload)) {
    const auto all = those(runs, [&](const sample& run) { return run.workload == first.workload; });
    for (const auto& where : {std::pair{placement::near, "near"}, std::pair{placement::far, "far"},
                              std::pair{placement::unprobed, "any"}}) {
      const auto placed =
          those(all, [&](const sample& run) { return placement_of(run) == where.first; });
      if (placed.empty()) continue;
      auto& row = rows.emplace_back(table_row{first.workload, where.second});
      for (const auto& column : columns) {
        const auto value = median_of(placed, column.contender, shown);
        row.push_back(value ? format_figure(*value) : "-");
      }
      row.push_back(format_lead(distinct(all, &sample::contender), placed, shown));
    }
  }
  return fmt::format("{} ({} is better)\n{}\n", shown.title, shown.more_is_better ? "more" : "less",
                     align_columns(rows));
}

}  // namespace

std::string format_comparison(const std::vector<sample>& samples) {
  std::string text;
  for (const auto& shown : all_metrics) {
    const auto runs =
        those(samples, [&](const sample& run) { return run.counters.contains(shown.counter); });
    if (!runs.empty()) text += format_table(runs, shown);
  }
  const auto ours = std::ranges::find(samples, role::default_backend, &sample::side);
  if (ours != samples.end()) {
    text += fmt::format("lead: how many times better {}, the default, is than the best peer.\n",
                        ours->contender);
  }
  return text + fmt::format(
                    "cores: far when a cache line takes {} ns or more between two CPUs.\n"
                    "Figures are medians; - means no run. {} of {} runs are left out because the "
                    "cores moved.\n",
                    far_from_ns, std::ranges::count(samples, placement::moved, placement_of),
                    samples.size());
}

}  // namespace heddle::bench
