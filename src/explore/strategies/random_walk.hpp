#pragma once

#include "strategies/sampler.hpp"

namespace heddle::explore::runtime {

// Runs a random thread for a random number of steps. Each run has its own typical length.
class random_walk final : public sampler<random_walk> {
 public:
  void begin(unsigned) { longest_turn_ = random_.among({2, 4, 8, 16, 32}); }

  thread& next(thread& previous) {
    run.turn_end = run.steps + 1 + random_.below(longest_turn_);
    const bool excludes_previous =
        gives_way(previous) && previous.state == thread_state::enabled && run.enabled_count > 1;
    thread* drawn = enabled_table[random_.below(run.enabled_count - excludes_previous)];
    return *(excludes_previous && drawn == &previous ? enabled_table[run.enabled_count - 1]
                                                     : drawn);
  }

  void promote(thread&) {}

 private:
  unsigned longest_turn_ = 1;
};

}  // namespace heddle::explore::runtime
