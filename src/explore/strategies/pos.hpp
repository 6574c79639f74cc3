#pragma once

#include "strategies/sampler.hpp"

namespace heddle::explore::runtime {

// Partial-order sampling (Yuan, Yang and Gu, 2018): each pending operation has a random priority,
// drawn again only when a conflicting one is performed. An operation can so wait out a hundred
// threads that have nothing to do with it.
class pos final : public sampler<pos> {
 public:
  void begin(unsigned) { known_threads_ = 0; }

  thread& next(thread& previous) {
    while (known_threads_ < run.thread_count) priorities_[known_threads_++] = draw_priority();
    priorities_[previous.id] = gives_way(previous) ? lowest_priority() : draw_priority();
    thread& chosen = most_urgent(priorities_);
    const operation& performed = chosen.pending;
    if (run.enabled_count == 1) run.turn_end = run.step_limit;
    if (performed.object == nullptr) return chosen;
    const bool writes = !only_reads(performed.kind);
    for (const thread* each : enabled_threads()) {
      if ((each->pending.object == performed.object) & (each != &chosen) &
          (writes | !only_reads(each->pending.kind))) {
        priorities_[each->id] = draw_priority();
      }
    }
    return chosen;
  }

  void promote(thread&) {}

 private:
  unsigned known_threads_ = 0;
  std::uint32_t priorities_[max_threads]{};
};

}  // namespace heddle::explore::runtime
