#pragma once

#include "strategies/sampler.hpp"

namespace heddle::explore::runtime {

// Probabilistic concurrency testing (Burckhardt and others, 2010): the most urgent thread runs, and
// at a few random steps it becomes the least urgent.
class pct final : public sampler<pct> {
 public:
  void begin(unsigned expected_steps) {
    known_threads_ = 0;
    lowest_ = first_drawn;
    // Always demoting a thread that polls would hide the bugs that need its spin to run out.
    polling_odds_ = random_.among({1, 1, 2, 8});
    change_count_ = random_.among({1, 2, 2, 3, 3, 4, 5, max_changes});
    for (unsigned i = 0; i < change_count_; ++i) changes_[i] = random_.below(expected_steps + 1);
    plan_change(0);
  }

  thread& next(thread& previous) {
    while (known_threads_ < run.thread_count) {
      priorities_[known_threads_++] = first_drawn + (random_.next() >> 2);
    }
    if (run.steps >= next_change_) {
      priorities_[previous.id] = --lowest_;
      plan_change(run.steps + 1);
    } else if (is_polling(previous) && random_.one_in(polling_odds_)) {
      priorities_[previous.id] = --lowest_;
    }
    return most_urgent(priorities_);
  }

  void promote(thread& interrupted) {
    if (random_.one_in(2)) priorities_[interrupted.id] = 2 * first_drawn + run.steps;
  }

 private:
  static constexpr std::uint32_t first_drawn = 1U << 30;
  static constexpr unsigned max_changes = 7;
  static constexpr unsigned longest_reign = 500;  // so that a spin which writes comes to an end

  void plan_change(std::uint32_t from) {
    next_change_ = from + longest_reign;
    for (unsigned i = 0; i < change_count_; ++i) {
      if (changes_[i] >= from) next_change_ = std::min(next_change_, changes_[i]);
    }
  }

  unsigned known_threads_ = 0;
  unsigned polling_odds_ = 1;
  unsigned change_count_ = 0;
  std::uint32_t next_change_ = 0;
  std::uint32_t lowest_ = 0;
  std::uint32_t changes_[max_changes]{};
  std::uint32_t priorities_[max_threads]{};
};

}  // namespace heddle::explore::runtime
