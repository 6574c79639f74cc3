#include "verify/races/explore_scenario.hpp"

#include <cstdint>

#include "verify/scenario/explored_environment.hpp"
#include "verify/scenario/json.hpp"
#include "verify/scenario/runner.hpp"

namespace heddle::verify {

int weight_of(const scenario& plan) {
  int weight = plan.task_count();
  for_each_script(plan, [&](const script& steps) { weight += static_cast<int>(steps.size()); });
  return weight;
}

// Before 1.0.5, a tokenless producer refills a block without acquiring its last consumers' reads.
void suppress_known_races(const std::string& queue, explore::settings& how) {
  if (queue == "moodycamel") how.suppressions.emplace_back("race:ImplicitProducer::enqueue");
}

explore::result explore_scenario(const scenario& plan, explore::settings how) {
  how.quiet = true;
  if (how.explain) how.scenario = to_json(plan);
  // Far above any correct run, and low enough that a livelock shows within milliseconds.
  how.max_steps = 50'000 + 2'000 * static_cast<std::uint64_t>(weight_of(plan));
  suppress_known_races(plan.queue, how);
  return explore::check(how, [&] {
    explored_environment where;
    run_scenario(plan, where);
  });
}

}  // namespace heddle::verify
