#include "bench/results/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "bench/results/figures.hpp"
#include "bench/results/gnuplot.hpp"

namespace heddle::bench {
namespace {

std::string titled(const std::string& subject, placement where) {
  return where == placement::unprobed ? subject
                                      : fmt::format("{}, cores {}", subject, name_of(where));
}

// Gathers rows into a chart for each subject and placement, with a curve for each contender.
class chart_set {
 public:
  chart_set(const results& found, const char* x_label, const char* y_label)
      : everyone_(entrants_in(found)), x_label_(x_label), y_label_(y_label) {}

  void add(const std::string& subject, const row& line, double x, const std::string& tick) {
    const auto title = titled(subject, line.where);
    auto& chart = charts_.try_emplace(title, title, x_label_, y_label_).first->second;
    chart.curves.resize(everyone_.size());
    for (int index = 0; const auto& who : everyone_) {
      auto& own = chart.curves[index];
      own = {who.name, index++, is_peer(who), std::move(own.points)};
      const cell* one = best_of(line, is_named(who.name));
      if (one == nullptr || one->value->median <= 0) continue;
      own.points[x] = one->value->median;
      chart.x_ticks[x] = tick;
    }
  }

  void draw_into(std::vector<std::string>& plots) {
    for (auto& [title, chart] : charts_) {
      std::erase_if(chart.curves, [](const curve& own) { return own.points.empty(); });
      if (chart.x_ticks.size() > 1) plots.push_back(draw(chart));
    }
  }

 private:
  std::vector<entrant> everyone_;
  std::string x_label_;
  std::string y_label_;
  std::map<std::string, line_chart> charts_;
};

std::vector<std::string> thread_plots(const results& found) {
  chart_set by_workers(found, "Workers", task_rate.title);
  chart_set by_producers(found, "Producers", task_rate.title);
  for (const auto& line : rows_of(found, task_rate)) {
    int producers = 0;
    int workers = 0;
    if (std::sscanf(line.workload.c_str(), "empty-%5dp%5dw", &producers, &workers) != 2) continue;
    if (producers < 1 || workers < 1) continue;
    const auto tick = std::to_string(workers);
    if (producers == 1) by_workers.add("Empty tasks from one producer", line, workers, tick);
    if (producers == workers) by_workers.add("As many producers as workers", line, workers, tick);
    if (workers == 2) by_producers.add("Two workers", line, producers, std::to_string(producers));
  }
  std::vector<std::string> plots;
  by_workers.draw_into(plots);
  by_producers.draw_into(plots);
  return plots;
}

std::vector<std::string> queue_plots(const results& found) {
  chart_set charts(found, "Threads", item_rate.title);
  for (const auto& line : rows_of(found, item_rate)) {
    const char* name = line.workload.c_str();
    int threads = 0;
    int consumers = 0;
    int length = 0;
    const auto add = [&](const char* subject) {
      if (length == 0 || threads < 1 || consumers < 0) return;
      const std::string delay =
          name[length] == '-' ? fmt::format(", {} apart", name + length + 1) : "";
      charts.add(subject + delay, line, threads + consumers, std::to_string(threads + consumers));
    };
    if (std::sscanf(name, "pairs-%5dt%n", &threads, &length) == 1) add("Pairs of push and pop");
    if (std::sscanf(name, "mix-%5dt%n", &threads, &length) == 1) add("An even random mix");
    if (std::sscanf(name, "stream-%5dp%5dc%n", &threads, &consumers, &length) != 2) continue;
    if (threads == (threads + consumers) / 2) add("Half push and half pop");
    if (threads == 1) add("One producer");
    if (consumers == 1) add("One consumer");
  }
  std::vector<std::string> plots;
  charts.draw_into(plots);
  return plots;
}

// Workloads named PREFIX, a number and a unit, against that number.
void add_sweep(std::vector<std::string>& plots, const results& found, const std::string& prefix,
               const char* subject, const char* x_label) {
  static const std::map<std::string, double> units{
      {"", 1}, {"ns", 1}, {"us", 1e3}, {"k", 1e3}, {"m", 1e6}};
  chart_set charts(found, x_label, task_rate.title);
  for (const auto& line : rows_of(found, task_rate)) {
    if (!line.workload.starts_with(prefix)) continue;
    const auto tick = line.workload.substr(prefix.size());
    char* unit = nullptr;
    const auto number = static_cast<double>(std::strtol(tick.c_str(), &unit, 10));
    if (number > 0 && units.contains(unit))
      charts.add(subject, line, number * units.at(unit), tick);
  }
  charts.draw_into(plots);
}

std::vector<std::string> size_plots(const results& found) {
  std::vector<std::string> plots;
  add_sweep(plots, found, "work-", "Tasks of arithmetic", "Length of a task");
  add_sweep(plots, found, "capture-", "Tasks that carry data", "Bytes in a task");
  add_sweep(plots, found, "backlog-", "A backlog, filled and drained", "Tasks queued");
  return plots;
}

std::vector<std::string> latency_plots(const results& found) {
  chart_set charts(found, "Percentile", "Microseconds");
  for (const auto& [latency, one_in] : percentiles) {
    for (const auto& line : rows_of(found, *latency)) {
      charts.add(line.workload, line, one_in, fmt::format("{:g}", 100 - 100.0 / one_in));
    }
  }
  std::vector<std::string> plots;
  charts.draw_into(plots);
  return plots;
}

std::vector<std::string> bar_plots(const results& found, const metric& shown,
                                   const char* prefix = "") {
  std::vector<std::string> plots;
  for (const auto& line : rows_of(found, shown)) {
    if (!line.workload.starts_with(prefix)) continue;
    bar_chart chart{titled(line.workload, line.where), shown.title, {}};
    for (const cell* one : ranked(line, is_anyone)) {
      chart.bars.push_back({one->who.name, format_figure(*one->value), is_peer(one->who) ? 3 : 0,
                            one->value->median});
    }
    plots.push_back(draw(chart));
  }
  return plots;
}

std::vector<bar> headline_bars(const std::vector<row>& rows, placement where) {
  std::vector<bar> bars;
  for (const auto* workload : {"empty-1p1w", "empty-1p2w", "empty-4p4w", "capture-48", "futures",
                               "tree", "block-1024", "fork-fib", "fork-queens"}) {
    const auto line = std::ranges::find_if(
        rows, [&](const row& one) { return one.workload == workload && one.where == where; });
    if (line == rows.end()) continue;
    const cell* ours = best_of(*line, line->workload == "tree" ? is_named("stealing") : is_default);
    if (ours == nullptr || best_of(*line, is_peer) == nullptr) continue;
    if (!bars.empty()) bars.push_back({});
    const auto add = [&](const cell* one, int colour) {
      if (one == nullptr) return;
      const double length = one->value->median;
      bars.push_back({one == ours ? workload : "",
                      fmt::format("{} {}{}", format_number(length), one == ours ? "heddle " : "",
                                  one->who.name),
                      colour, length});
    };
    add(ours, 0);
    add(best_of(*line, is_java), 1);
    add(best_of(*line, is_native_peer), 3);
  }
  return bars;
}

}  // namespace

std::vector<plot_section> plot_sections(const results& found) {
  return {{"Your load", bar_plots(found, task_rate, "load-")},
          {"Throughput against threads", thread_plots(found)},
          {"Throughput against size", size_plots(found)},
          {"Queues against threads", queue_plots(found)},
          {"Fairness among threads", bar_plots(found, fairness)},
          {"Latency", latency_plots(found)},
          {"CPU", bar_plots(found, cpu_share)},
          {"Memory", bar_plots(found, task_memory)}};
}

// In the placement that has the most workloads; `far`, the slower, on a tie.
std::string headline_plot(const results& found) {
  const auto rows = rows_of(found, task_rate);
  bar_chart chart{"", task_rate.title, {}};
  for (const auto where : {placement::far, placement::near, placement::unprobed}) {
    auto bars = headline_bars(rows, where);
    if (bars.size() <= chart.bars.size()) continue;
    chart.title = titled("heddle and the fastest other pools", where);
    chart.bars = std::move(bars);
  }
  if (chart.bars.empty()) {
    throw std::invalid_argument(
        "--plot needs the quick set, run on the default backend and a peer");
  }
  return draw(chart);
}

}  // namespace heddle::bench
