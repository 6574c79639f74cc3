#include "verify/tools/races/explore_scenario.hpp"

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include <heddle/detail/base/os.hpp>

#include "verify/tools/backends.hpp"
#include "verify/tools/naive/naive_pool.hpp"
#include "verify/tools/races/pool_name.hpp"
#include "verify/tools/scenario/explored_environment.hpp"
#include "verify/tools/scenario/json.hpp"
#include "verify/tools/scenario/runner.hpp"

namespace heddle::verify {
namespace {

std::unique_ptr<subject> make_named_subject(const scenario& plan, options settings) {
  std::unique_ptr<subject> made = make_subject(plan, std::move(settings));
  if (!explore::tracing()) return made;
  const explore::unobserved hidden;
  if (const auto* naive = dynamic_cast<const naive_pool*>(made.get()))
    explore::name(*naive, "pool");
  const auto name_if_on = [&]<template <class> class Queue>(std::string_view /*backend*/) {
    name_pool_on<Queue>(made->state());
  };
  for_each_backend(name_if_on);
  for_each_tiny_backend(name_if_on);
  for (const pool_namer name_guest : guests<pool_namer>) name_guest(made->state());
  return made;
}

}  // namespace

int weight_of(const scenario& plan) {
  int weight = plan.task_count();
  for_each_script(plan, [&](const script& steps) {
    for (const operation& step : steps) {
      weight += step.nested.empty() ? 1 : static_cast<int>(total_over_levels(step, parts_of));
    }
  });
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
  // Each run starts with the statics as they are here, and would read the cgroup's files again.
  detail::os::usable_cpus();
  return explore::check(how, [&] {
    // On the heap, since the explorer is quicker on a stack that no other thread touches.
    const auto where = std::make_unique<explored_environment>();
    run_scenario(plan, *where, make_named_subject);
  });
}

}  // namespace heddle::verify
