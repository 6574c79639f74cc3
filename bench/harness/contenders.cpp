#include "bench/harness/contenders.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace heddle::bench {
namespace {

struct registry {
  std::vector<entrant> entrants;
  std::multimap<std::string, runner_source> sources;
  std::vector<load> named_loads;
};

registry& entered() {
  static registry all;
  return all;
}

}  // namespace

bool enter_contender(const std::string& name, role side, runner_source source) {
  auto& all = entered().entrants;
  if (std::ranges::count(all, name, &entrant::name) == 0) {
    all.insert(side == role::peer ? all.end() : std::ranges::find(all, role::peer, &entrant::side),
               {name, side});
  }
  entered().sources.emplace(name, std::move(source));
  return true;
}

bool enter_contender(const std::string& name, role side, const std::vector<workload>& workloads) {
  auto& loads = entered().named_loads;
  for (const auto& own : workloads) {
    if (std::ranges::count(loads, own.name, &load::name) > 0) continue;
    loads.push_back({.name = own.name, .kind = job::by_name});
  }
  return enter_contender(name, side, [workloads](const load& what) {
    const auto found = std::ranges::find(workloads, what.name, &workload::name);
    return found == workloads.end() ? runner() : found->run;
  });
}

std::vector<entrant> entrants() { return entered().entrants; }

std::vector<load> loads_entered_by_name() { return entered().named_loads; }

runner runner_for(const std::string& contender, const load& what) {
  for (auto [source, end] = entered().sources.equal_range(contender); source != end; ++source) {
    if (auto run = source->second(what)) return run;
  }
  return {};
}

}  // namespace heddle::bench
