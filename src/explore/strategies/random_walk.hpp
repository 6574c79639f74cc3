#pragma once

#include "strategies/sampler.hpp"

namespace heddle::explore::runtime {

// Runs a random thread for a random number of steps. Each run has its own typical length.
class random_walk final : public sampler<random_walk> {
 public:
  void begin(unsigned) {
    longest_turn_ = random_.among({1, 3, 6, 12, 32});
    turn_left_ = 0;
  }

  thread& next(thread& previous) {
    if (turn_left_ != 0 && previous.state == thread_state::enabled && previous.yields == 0) {
      --turn_left_;
      return previous;
    }
    turn_left_ = random_.below(longest_turn_);
    return *enabled_table[random_.below(run.enabled_count)];
  }

  void promote(thread&) {}

 private:
  unsigned longest_turn_ = 1;
  unsigned turn_left_ = 0;
};

}  // namespace heddle::explore::runtime
