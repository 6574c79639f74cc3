#pragma once

// What the random strategies share: each run draws its own rates of stale reads, early timeouts and
// spurious events, and a run that stops making progress is finished fairly.

#include <algorithm>
#include <cstdint>

#include "engine/scheduler.hpp"

namespace heddle::explore::runtime {

// Folds the 128-bit product of two keyed words.
inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  const word product = word{first ^ 0x9e3779b97f4a7c15} * (second ^ 0xd1b54a32d192ed03);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// The standard engines cost more to seed than a run takes, and their distributions vary by library.
class random_source {
 public:
  void seed(std::uint64_t value) { state_ = value; }
  std::uint32_t next() {
    state_ += 0xa0761d6478bd642f;
    return static_cast<std::uint32_t>(mix(state_, state_));
  }
  unsigned below(unsigned count) {
    return static_cast<unsigned>(std::uint64_t{next()} * count >> 32);
  }
  bool one_in(unsigned count) { return below(count) == 0; }

  template <std::size_t Count>
  unsigned among(const unsigned (&options)[Count]) {
    return options[below(Count)];
  }

 private:
  std::uint64_t state_ = 0;
};

// `Order` gives begin(expected_steps), next(previous) and promote(interrupted).
template <class Order>
class sampler : public search_strategy {
 public:
  void begin_run(std::uint64_t seed, unsigned expected_steps) {
    random_.seed(seed);
    deviation_odds_ = random_.among({0, 0, 32, 8, 4, 2});
    interruption_gap_ = random_.among({0, 0, 8, 32, std::max(expected_steps, 2U), 256});
    fair_from_ = static_cast<std::uint32_t>(worker.how->max_steps / 8);
    plan_interruption(0);
    static_cast<Order*>(this)->begin(expected_steps);
  }

  thread& pick(thread& previous) final {
    if (run.steps >= next_detour_) [[unlikely]] {
      if (thread* chosen = detour(previous)) return *chosen;
    }
    return static_cast<Order*>(this)->next(previous);
  }

  unsigned choose(choice kind, unsigned count) final {
    if (kind == choice::free) return random_.below(count);
    if (deviation_odds_ == 0 || !random_.one_in(deviation_odds_) || must_be_fair()) return 0;
    return 1 + random_.below(count - 1);
  }

 protected:
  random_source random_;

 private:
  static constexpr std::uint32_t stall_steps = 1000;

  bool must_be_fair() const {
    return steps_without_change() >= stall_steps || run.steps >= fair_from_;
  }

  void plan_interruption(std::uint32_t now) {
    next_interruption_ = interruption_gap_ == 0 ? ~0U : now + 1 + random_.below(interruption_gap_);
    next_detour_ = std::min({next_interruption_, now + stall_steps, fair_from_});
  }

  thread* detour(thread& previous) {
    if (must_be_fair()) return &fair_pick(previous);
    const bool due = run.steps >= next_interruption_;
    plan_interruption(run.steps);
    thread* chosen = nullptr;
    unsigned candidates = 0;
    for (thread& each : all_threads()) {
      if (due && is_interruptible(each) && random_.one_in(++candidates)) chosen = &each;
    }
    if (chosen != nullptr) static_cast<Order*>(this)->promote(*chosen);
    return chosen;
  }

  unsigned deviation_odds_ = 0;  // 0 is never
  unsigned interruption_gap_ = 0;
  std::uint32_t next_interruption_ = 0;
  std::uint32_t next_detour_ = 0;
  std::uint32_t fair_from_ = 0;

  sampler() = default;
  friend Order;
};

inline bool is_polling(const thread& each) { return each.spin.repeats() != 0 || each.yields != 0; }

// The enabled thread with the highest priority.
inline thread& most_urgent(const std::uint32_t* priorities) {
  return **std::ranges::max_element(enabled_threads(), {},
                                    [&](const thread* each) { return priorities[each->id]; });
}

}  // namespace heddle::explore::runtime
