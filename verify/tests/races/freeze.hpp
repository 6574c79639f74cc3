// One thread is stopped for good at each step of a push or a pop, and another must still get on.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <heddle/explore.hpp>

#include "verify/tests/properties/queue_trial.hpp"

namespace heddle::verify {

inline constexpr std::size_t frozen_capacity = 4;

struct freezing {
  static constexpr const char* too_long = "the call has more steps than are tried";

  const queue_kind& kind;
  std::size_t capacity;
  bool pushes;                     // the call to freeze, or else a pop
  unsigned longest_call = 100;     // steps
  unsigned survivor_steps = 2000;  // for each turn
  std::size_t turns = 2 * frozen_capacity;
  bool fails_if_stuck = false;

  // Each place to freeze gives an outcome, "STATE: PLACE". The state is "free" or "stuck ...".
  // `too_long` may be one more.
  explore::result search(explore::settings how) const {
    how.strategy = explore::strategy::systematic;
    how.preemption_bound = 0;
    how.quiet = true;
    return explore::check(how, [this] { freeze_one_call(); });
  }

  static bool push_one(erased_queue& queue) {
    element pushed(0, 0, false, nullptr);
    return queue.push(pushed);
  }

  // Goes round the queue, then closes and empties it as a shutdown does.
  void survive(erased_queue& queue, const char*& stage) const {
    for (std::size_t turn = 0; turn < turns; ++turn) {
      explore::freeze_after(survivor_steps);
      stage = "stuck in a push";
      while (!push_one(queue)) std::this_thread::yield();
      stage = "stuck in a pop";
      while (!queue.pop()) std::this_thread::yield();
    }
    if (!queue.is_bare()) {
      stage = "stuck emptying it";
      queue.set_open(false);
      while (queue.size() != 0) queue.pop();
    }
    stage = "free";
  }

  void freeze_one_call() const {
    erased_queue queue = kind.make(capacity);
    // Each of the two threads needs a place.
    const std::size_t room = std::clamp<std::size_t>(kind.room.value_or(capacity), 2, 4);
    const unsigned present = explore::choose(static_cast<unsigned>(room - 1));
    for (unsigned count = 0; count < present; ++count) push_one(queue);

    const unsigned step = explore::choose(longest_call + 1);
    std::thread([&] {
      explore::freeze_after(step);
      if (pushes) push_one(queue);
      if (!pushes) queue.pop();
      explore::cancel_freeze();
    }).detach();
    explore::wait_until_quiescent();
    if (explore::frozen_threads() == 0) return;
    if (step == longest_call) explore::outcome(too_long);

    const char* stage = "";
    std::thread([&] { survive(queue, stage); }).detach();
    do {
      explore::wait_until_quiescent();
    } while (explore::fire_next_timer());
    const std::string outcome = fmt::format("{}: a {} is frozen at its step {}, with {} queued",
                                            stage, pushes ? "push" : "pop", step, present);
    if (fails_if_stuck && outcome.starts_with("stuck")) explore::fail_invariant(outcome);
    explore::outcome(outcome);
    std::_Exit(0);  // ends this run, whose threads never will
  }
};

}  // namespace heddle::verify
