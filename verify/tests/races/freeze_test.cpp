// The evidence for each backend's declared progress.
#include "verify/tests/races/freeze.hpp"

#include <map>
#include <string>

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace heddle::verify {
namespace {

bool stops_others(const queue_kind& kind, std::size_t capacity) {
  bool stops = false;
  for (const bool pushes : {true, false}) {
    const explore::result found = freezing{kind, capacity, pushes}.search({.out = ""});
    EXPECT_TRUE(found.passed() && found.exhaustive) << found.report;
    EXPECT_FALSE(found.outcomes.contains(freezing::too_long));
    std::map<std::string, int> places;  // how many leave the other thread in each state
    for (const std::string& outcome : found.outcomes)
      ++places[outcome.substr(0, outcome.find(':'))];
    EXPECT_FALSE(places.empty());
    fmt::print("{:<16}{:<11}frozen {:<5}", kind.name,
               capacity == unbounded ? "unbounded" : "bounded", pushes ? "push" : "pop");
    for (const auto& [state, count] : places) {
      fmt::print("{:>4} {}", count, state);
      stops = stops || state != "free";
    }
    fmt::print("\n");
  }
  return stops;
}

TEST(freeze, stops_others_on_exactly_the_backends_that_declare_it) {
  for (const queue_kind& kind : all_queues()) {
    const bool blocks = kind.progress == queue_progress::blocking;
    EXPECT_EQ(stops_others(kind, frozen_capacity), blocks) << kind.name;
    // Without a bound, a push may take another path.
    if (blocks || kind.preallocates) continue;
    EXPECT_FALSE(stops_others(kind, unbounded)) << kind.name;
  }
}

}  // namespace
}  // namespace heddle::verify
