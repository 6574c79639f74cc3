#include "bench/tool/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <stdexcept>

#include "bench/harness/catalogue.hpp"
#include "bench/harness/contenders.hpp"
#include "bench/harness/placement.hpp"
#include "bench/results/summary.hpp"

namespace heddle::bench {
namespace {

const std::vector<std::string> set_names{"quick",     "standard", "wide",   "neighbour",
                                         "fork-join", "queues",   "scaling"};

template <class Enum, class Names>
Enum enumerator_named(const Names& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return names;
}

std::vector<load> loads_in(workload_set set) {
  auto loads = catalogue(set, allowed_cpu_count());
  if (set == workload_set::wide) std::ranges::move(loads_entered_by_name(), back_inserter(loads));
  return loads;
}

// Flags that need more work before they are `flags`.
struct raw_flags {
  std::string set;
  load burst{.workers = allowed_cpu_count()};
  std::string on_full = "block";
  std::string folder;
  std::vector<int> threads;
  std::int64_t delay_ns = 0;
};

CLI::App* declare_load(CLI::App& app, raw_flags& raw) {
  auto& group = *app.add_option_group("Your load", "Any of these takes the place of a set");
  group.add_option("--producers", raw.burst.producers, "Threads that post tasks")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  group.add_option("--workers", raw.burst.workers, "Threads that run them")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  group.add_option("--task-ns", raw.burst.task_ns, "Nanoseconds of arithmetic in each task")
      ->check(CLI::Range(0, 100'000'000))
      ->capture_default_str();
  group.add_option("--capture", raw.burst.capture_bytes, "Bytes that each task carries")
      ->check(CLI::IsMember(std::vector<int>(capture_sizes.begin(), capture_sizes.end())))
      ->capture_default_str();
  auto* capacity =
      group.add_option("--capacity", raw.burst.capacity, "Of the queue; else unbounded")
          ->check(CLI::Range(0, 1 << 22));
  group.add_option("--policy", raw.on_full, "For a task that finds the queue full")
      ->transform(CLI::IsMember(std::vector<std::string>(policy_names.begin(), policy_names.end()),
                                CLI::ignore_case))
      ->needs(capacity)
      ->capture_default_str();
  return &group;
}

CLI::App* declare_queue_set(CLI::App& app, raw_flags& raw) {
  auto& group = *app.add_option_group("The queues set", "Either of these selects it");
  group
      .add_option("--threads", raw.threads,
                  "With commas between; else 1, 2, 4... to twice the CPUs")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(CLI::Range(1, 1024));
  group
      .add_option("--delay-ns", raw.delay_ns,
                  "Nanoseconds of arithmetic after each call, on average")
      ->check(CLI::Range(0, 100'000))
      ->capture_default_str();
  return &group;
}

// Google Benchmark's own flags are named here only where it would take a bad value or exit 1.
void declare_run(CLI::App& app, flags& chosen, raw_flags& raw) {
  app.add_option("--set", raw.set, "The workloads; quick, or standard with --out")
      ->transform(CLI::IsMember(set_names, CLI::ignore_case));
  app.add_option("--contenders", chosen.contenders, "Only these, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(CLI::IsMember(names_of(entrants())));
  app.add_flag("--busy", chosen.busy, "Keep another process spinning on each CPU");
  app.add_option("--rounds", chosen.rounds, "Times that the contenders take turns at each workload")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--benchmark_min_time", chosen.min_time, "Seconds that a run lasts, at least")
      ->check(CLI::Range(1e-6, 10.0))
      ->capture_default_str();
  app.add_option("--benchmark_repetitions", chosen.repetitions,
                 "Runs of each benchmark in random order, in place of the rounds")
      ->check(CLI::Range(1, 1000));
  app.add_option("--benchmark_out", chosen.results_path, "Save every run in this file, as JSON");
  app.add_option("--benchmark_out_format", chosen.results_format, "Only JSON can be read back")
      ->check(CLI::IsMember({"json", "console", "csv"}));
}

void declare_results(CLI::App& app, flags& chosen, raw_flags& raw) {
  auto* summary = app.add_flag("--summary", chosen.summary,
                               "Say only which backend suits each of a few common loads");
  app.add_flag("--targets", chosen.targets, "Add a table of the speeds that heddle aims for")
      ->excludes(summary);
  app.add_option("--out", raw.folder, "Save results and report in this folder, named by the time");
  app.add_option("--report", chosen.report_path, "Write the report to this file, as HTML");
  app.add_option("--plot", chosen.plot_path,
                 "Write a plot of the main figures to this file, as SVG");
  app.add_option("--threshold", chosen.threshold_percent,
                 "With two files: exit 1 if a backend is worse by more than this percentage")
      ->check(CLI::Range(0.0, 10'000.0))
      ->capture_default_str();
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

void check_together(const CLI::App& app, bool own_load, const flags& chosen) {
  require(!own_load || app.count("--set") == 0, "give --set or a load of your own, not both");
  require(!own_load || !chosen.summary, "--summary has its own loads");
  require(chosen.saved.size() <= 2, "give one file of results to show, or two to compare");
  require(app.count("--threshold") == 0 || chosen.saved.size() == 2, "--threshold needs two files");
  require(chosen.saved.size() < 2 || app.count("--report") + app.count("--plot") == 0,
          "--report and --plot show one file of results, not two");
  require(chosen.saved.size() < 2 || !(chosen.summary || chosen.targets),
          "--summary and --targets show one file of results, not two");
  require(!std::isnan(chosen.threshold_percent + chosen.min_time), "nan is not a number");
  if (chosen.saved.empty()) return;
  const auto refusal =
      "\"" + chosen.saved[0] + "\" is taken for saved results, so there is no run for ";
  require(!own_load, refusal + "a load");
  for (const auto* flag : {"--set", "--contenders", "--busy", "--rounds", "--benchmark_out"}) {
    require(app.count(flag) == 0, refusal + flag);
  }
  for (const auto& flag : chosen.for_google_benchmark) require(false, refusal + flag);
}

void name_outputs(flags& chosen, const std::string& folder) {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%F-%H%M%S", std::localtime(&now));
  std::error_code refused;  // Then the files cannot be written, which is reported.
  std::filesystem::create_directories(folder, refused);
  std::string stem = folder + '/' + stamp.data();
  while (std::filesystem::exists(stem + ".html", refused)) stem += '+';
  if (chosen.results_path.empty()) chosen.results_path = stem + ".json";
  if (chosen.report_path.empty()) chosen.report_path = stem + ".html";
}

}  // namespace

bool flags::passes_on(const char* flag) const {
  return std::ranges::any_of(for_google_benchmark,
                             [&](const auto& given) { return given.starts_with(flag); });
}

std::optional<flags> read_flags(int argc, char** argv) {
  CLI::App app(
      "Measures heddle's backends beside other thread pools.\nGiven a file of saved results, it "
      "shows them; given two, what changed from the first to the second.",
      "heddle-bench");
  flags chosen;
  raw_flags raw;
  app.allow_extras();
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  declare_run(app, chosen, raw);
  declare_results(app, chosen, raw);
  const auto* load_flags = declare_load(app, raw);
  const auto* queue_flags = declare_queue_set(app, raw);
  app.footer(describe_names() +
             "\n--benchmark_format gives Google Benchmark's own output in place of the tables.\n"
             "Its flags:");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp& help) {
    app.exit(help);
    benchmark::PrintDefaultHelp();
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what());
  }
  for (const auto& extra : app.remaining()) {
    (extra.starts_with('-') ? chosen.for_google_benchmark : chosen.saved).push_back(extra);
  }
  const bool own_load = load_flags->count_all() > 0;
  const bool own_queue_set = queue_flags->count_all() > 0;
  if (own_queue_set) {
    require(!own_load && chosen.saved.empty() && (raw.set.empty() || raw.set == "queues"),
            "--threads and --delay-ns are only for a run of the queues set");
  }
  check_together(app, own_load, chosen);

  if (raw.set.empty()) {
    raw.set = chosen.passes_on("--benchmark_filter") ? "wide"
              : raw.folder.empty()                   ? "quick"
                                                     : "standard";
  }
  raw.burst.on_full = enumerator_named<policy>(policy_names, raw.on_full);
  chosen.loads = own_load        ? std::vector{custom_burst(raw.burst, allowed_cpu_count())}
                 : own_queue_set ? queue_set(raw.threads, raw.delay_ns, allowed_cpu_count())
                                 : loads_in(enumerator_named<workload_set>(set_names, raw.set));
  if (chosen.summary && app.count("--set") == 0 && !own_queue_set) {
    std::erase_if(chosen.loads, [](const load& what) { return !is_summarised(what.name); });
  }
  if (chosen.contenders.empty()) chosen.contenders = names_of(entrants());
  const bool repeats = app.count("--benchmark_repetitions") > 0 && app.count("--rounds") == 0;
  if (repeats || chosen.passes_on("--benchmark_list_tests")) chosen.rounds = 1;
  if (!raw.folder.empty() && chosen.saved.size() < 2) name_outputs(chosen, raw.folder);
  return chosen;
}

std::string describe_names() {
  return fmt::format(
      "Benchmarks are named WORKLOAD/CONTENDER/real_time.\nWorkloads: {}\nContenders: {}\n",
      fmt::join(names_of(loads_in(workload_set::wide)), " "), fmt::join(names_of(entrants()), " "));
}

}  // namespace heddle::bench
