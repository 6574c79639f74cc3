#include "bench/results/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace heddle::bench {
namespace {

struct common_load {
  const char* workload;
  const metric* shown;
  const char* description;
};

constexpr std::array<common_load, 8> common_loads{{
    {"empty-1p2w", &task_rate, "Tiny tasks, 1 producer"},
    {"empty-4p4w", &task_rate, "Tiny tasks, 4 producers"},
    {"work-1us", &task_rate, "Tasks of 1 µs"},
    {"tree", &task_rate, "Tasks that post tasks"},
    {"fork-fib", &task_rate, "Recursive fork-join"},
    {"block-1024", &task_rate, "A bounded queue"},
    {"futures", &task_rate, "Batches of futures"},
    {"round-trip", &median_latency, "One task and its result"},
}};

// The workload's row in the placement where the most contenders ran, and then ran most often.
const row* fullest_row(const std::vector<row>& rows, const std::string& workload) {
  const row* fullest = nullptr;
  std::pair<std::size_t, std::size_t> most;
  for (const row& line : rows) {
    if (line.workload != workload || ranked(line, is_backend).empty()) continue;
    const auto present = ranked(line, is_anyone);
    std::pair<std::size_t, std::size_t> fullness{present.size(), 0};
    for (const cell* one : present) fullness.second += one->value->runs;
    if (fullness <= most) continue;
    most = fullness;
    fullest = &line;
  }
  return fullest;
}

const cell& backend_to_take(const row& line) {
  const cell& fastest = *ranked(line, is_backend).front();
  const cell* standard = best_of(line, is_default);
  if (standard == nullptr) return fastest;
  // Of six rivals in a short run, one often leads by chance.
  const ratio lead = ratio_of(*fastest.value, *standard->value, *line.shown);
  const double needed = lead.strength == evidence::clear ? 1.25 : 2;
  return lead.times_better > needed ? fastest : *standard;
}

std::vector<std::string> advice_for(const std::string& description, const row& line) {
  const auto speed_of = [&](const cell& one) {
    const char* unit = line.shown == &task_rate        ? "M/s"
                       : line.shown == &median_latency ? "µs"
                                                       : line.shown->unit;
    return fmt::format("{} {}", format_number(one.value->median), unit);
  };
  const cell& ours = backend_to_take(line);
  std::vector<std::string> text{description, ours.who.name, speed_of(ours)};
  if (const auto peers = ranked(line, is_peer); !peers.empty()) {
    const cell& theirs = *peers.front();
    text.insert(text.end(), {theirs.who.name, speed_of(theirs),
                             format_ratio(ratio_of(*ours.value, *theirs.value, *line.shown))});
  }
  return text;
}

using described_rows = std::vector<std::pair<std::string, row>>;

described_rows common_rows(const results& found) {
  described_rows chosen;
  for (const common_load& what : common_loads) {
    const auto rows = rows_of(found, *what.shown);
    if (const row* line = fullest_row(rows, what.workload))
      chosen.emplace_back(what.description, *line);
  }
  return chosen;
}

// Each workload under its own name, by the first of these metrics that it has.
described_rows named_rows(const results& found) {
  described_rows chosen;
  for (const metric* shown : {&task_rate, &call_rate, &item_rate, &median_latency}) {
    const auto rows = rows_of(found, *shown);
    for (const row& each : rows) {
      if (std::ranges::count(chosen, each.workload, &described_rows::value_type::first) > 0)
        continue;
      if (const row* line = fullest_row(rows, each.workload))
        chosen.emplace_back(each.workload, *line);
    }
  }
  return chosen;
}

}  // namespace

bool is_summarised(const std::string& workload) {
  return std::ranges::any_of(common_loads,
                             [&](const common_load& what) { return what.workload == workload; });
}

summary summary_of(const results& found) {
  described_rows loads = common_rows(found);
  if (loads.empty()) loads = named_rows(found);
  if (loads.empty()) return {{}, "No backend has a usable rate or latency to choose it by.\n"};

  const bool of_items = std::ranges::all_of(
      loads, [](const auto& described) { return described.second.shown == &item_rate; });
  table advice{
      "Which backend suits which load",
      {{"load", "take", "speed", of_items ? "best peer" : "best other pool", "speed", "lead"}}};
  std::string caveat;
  std::size_t columns = 0;
  for (const auto& [description, line] : loads) {
    const bool complete = best_of(line, is_anyone) != nullptr;
    if (!complete) caveat = "* Some pools are left out: the cores moved during their runs.\n";
    advice.lines.push_back(advice_for(description + (complete ? "" : " *"), line));
    columns = std::max(columns, advice.lines.back().size());
  }
  advice.lines.front().resize(columns);

  std::string notes;
  const auto everyone = entrants_in(found);
  if (const auto standard = std::ranges::find_if(everyone, is_default);
      standard != everyone.end()) {
    notes = fmt::format("It names the default, {}, unless another backend is clearly faster.\n",
                        printable(standard->name));
  }
  if (!of_items) notes += "M/s is millions of tasks a second. ";
  return {advice, notes + "A lead below 1x is a loss.\n" + caveat};
}

std::string format_summary(const results& found) {
  const auto [advice, notes] = summary_of(found);
  std::string text = format_table(advice);
  if (!text.empty()) text.pop_back();  // The notes follow at once.
  return text + notes;
}

}  // namespace heddle::bench
