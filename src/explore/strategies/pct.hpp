#pragma once

#include "strategies/sampler.hpp"

namespace heddle::explore::runtime {

// Probabilistic concurrency testing (Burckhardt and others, 2010): the most urgent thread runs, and
// at a few random steps it becomes the least urgent.
class pct final : public sampler<pct> {
 public:
  void begin(unsigned expected_steps) {
    known_threads_ = 0;
    change_count_ = random_.among({1, 2, 2, 3, 3, 4, 5, max_changes});
    for (unsigned i = 0; i < change_count_; ++i) changes_[i] = random_.below(expected_steps + 1);
    plan_change(0);
  }

  thread& next(thread& previous) {
    while (known_threads_ < run.thread_count) priorities_[known_threads_++] = draw_priority();
    const bool is_change_point = run.steps >= next_change_;
    if (is_change_point || gives_way(previous)) priorities_[previous.id] = lowest_priority();
    if (is_change_point) plan_change(run.steps + 1);
    run.turn_end = next_change_;
    return most_urgent(priorities_);
  }

  void promote(thread& interrupted) {
    if (random_.one_in(2)) priorities_[interrupted.id] = highest_priority();
  }

 private:
  static constexpr unsigned max_changes = 7;
  static constexpr unsigned longest_reign = 500;  // so that a spin which writes comes to an end

  void plan_change(std::uint32_t from) {
    next_change_ = from + longest_reign;
    for (unsigned i = 0; i < change_count_; ++i) {
      next_change_ = std::min(next_change_, changes_[i] >= from ? changes_[i] : next_change_);
    }
  }

  unsigned known_threads_ = 0;
  unsigned change_count_ = 0;
  std::uint32_t next_change_ = 0;
  std::uint32_t changes_[max_changes]{};
  std::uint32_t priorities_[max_threads]{};
};

}  // namespace heddle::explore::runtime
