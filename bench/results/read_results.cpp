// Reads Google Benchmark's JSON, as heddle-bench saves it.

#include <fmt/format.h>

#include <set>
#include <stdexcept>
#include <string_view>

#include "bench/harness/metrics.hpp"
#include "bench/results/results.hpp"
#include "bench/results/tables.hpp"
#include "src/files/bounded_json.hpp"

namespace heddle::bench {
namespace {

using nlohmann::json;

// Real runs reach the limit on bytes first: a value takes 30 bytes or more.
constexpr files::json_limits file_limits{
    .mebibytes = 32, .depth = 16, .values = 1'200'000, .keys = 1'200'000, .keys_per_object = 100};
constexpr std::size_t contender_limit = 100;
constexpr std::size_t workload_limit = 1000;
constexpr std::size_t name_limit = 500;

// Google Benchmark writes NaN, which is not JSON, for the variation of a counter that is always 0.
void blank_out_nans(std::string& text) {
  for (auto at = text.find("NaN"); at != std::string::npos; at = text.find("NaN", at + 3)) {
    const std::string_view before(text.data(), at);
    if (before.ends_with("\": ") || before.ends_with("\": -")) text.replace(at - 1, 4, "null");
  }
}

void require_at_most(std::size_t limit, std::size_t count, const char* what) {
  if (count <= limit) return;
  throw std::invalid_argument(fmt::format("it is over the limit of {} {}", limit, what));
}

const json& member(const json& object, const char* key, json::value_t type) {
  const auto found = object.find(key);
  if (found != object.end() && found->type() == type) return *found;
  throw std::invalid_argument(fmt::format("it lacks the {} \"{}\", which heddle-bench writes",
                                          json(type).type_name(), key));
}

std::string text_member(const json& object, const char* key) {
  return member(object, key, json::value_t::string).get<std::string>();
}

std::map<std::string, std::string> read_context(const json& context) {
  if (const auto version = text_member(context, format_version_key);
      version != std::to_string(result_format_version)) {
    throw std::invalid_argument(
        fmt::format("its format version is {:.20}, and this release reads {}", printable(version),
                    result_format_version));
  }
  std::map<std::string, std::string> facts;
  for (const auto& [key, value] : context.items()) {
    if (value.is_structured()) continue;
    facts[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return facts;
}

sample read_sample(const json& run) {
  const auto name = text_member(run, "name");
  require_at_most(name_limit, name.size(), "bytes in a name");
  auto taken = sample_named(name);
  if (taken.workload.empty() || taken.contender.empty()) {
    throw std::invalid_argument("\"" + printable(name) + "\" is not WORKLOAD/CONTENDER/real_time");
  }
  const auto take = [&](const char* counter, bool required) {
    const auto found = run.find(counter);
    if (found == run.end() && !required) return;
    if (found == run.end() || !found->is_number() || *found < 0 || *found > 1e18) {
      throw std::invalid_argument(
          fmt::format("in {}, \"{}\" must be a number from 0 to 1e18", printable(name), counter));
    }
    taken.counters[counter] = found->get<double>();
  };
  take(probe_before_counter, true);
  take(probe_after_counter, true);
  for (const auto* shown : tabled_metrics) take(shown->counter, false);
  for (const auto& level : percentiles) take(level.latency->counter, false);
  return taken;
}

results parse_results(std::string text) {
  blank_out_nans(text);
  const auto file = files::parse_bounded(text, file_limits);
  results found{read_context(member(file, "context", json::value_t::object)), {}};
  std::set<std::string> contenders;
  std::set<std::string> workloads;
  for (const auto& run : member(file, "benchmarks", json::value_t::array)) {
    if (text_member(run, "run_type") == "aggregate") continue;
    const sample& taken = found.samples.emplace_back(read_sample(run));
    contenders.insert(taken.contender);
    workloads.insert(taken.workload);
    require_at_most(contender_limit, contenders.size(), "contenders");
    require_at_most(workload_limit, workloads.size(), "workloads");
  }
  if (found.samples.empty()) throw std::invalid_argument("it holds no single runs");
  return found;
}

}  // namespace

results read_results(const std::string& path) try {
  return parse_results(files::read_bounded(path, file_limits.mebibytes));
} catch (const std::exception& error) {
  throw std::invalid_argument(fmt::format("cannot read {}: {}", path, error.what()));
}

}  // namespace heddle::bench
