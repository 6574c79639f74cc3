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
    while (known_threads_ < run.thread_count) priorities_[known_threads_++] = random_.next();
    // An operation that conflicts with nothing keeps the turn: putting it off changes nothing.
    const op kind = previous.pending.kind;
    const bool is_local = kind == op::spawn || kind == op::join;
    if (is_local && previous.state == thread_state::enabled && !random_.one_in(8)) return previous;

    priorities_[previous.id] = random_.next();
    thread& chosen = most_urgent(priorities_);
    const operation& performed = chosen.pending;
    if (performed.object == nullptr) return chosen;
    for (const thread* each : enabled_threads()) {
      if (each->pending.object == performed.object && each != &chosen &&
          !(only_reads(performed.kind) && only_reads(each->pending.kind))) {
        priorities_[each->id] = random_.next();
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
