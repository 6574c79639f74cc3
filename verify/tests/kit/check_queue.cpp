// heddle-check-queue NAME [CHECK...]: holds a user's queue to what is claimed of it.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <heddle/detail/base/os.hpp>
#include <heddle/explore.hpp>

#include "verify/tests/kit/bare_guest.hpp"
#include "verify/tests/kit/turns.hpp"
#include "verify/tests/races/freeze.hpp"
#include "verify/tools/guests.hpp"

namespace heddle::verify {
namespace {

struct candidate {
  queue_kind kind;
  const bare_guest* bare = nullptr;  // null for a backend

  explore::settings settings_for(std::string_view check) const {
    explore::settings how{.name = fmt::format("{}-{}", kind.name, check)};
    if (bare != nullptr) how.suppressions = bare->claims.suppressions;
    return how;
  }
};

// Each element travels in a box. What is left in the queue is freed with the run.
erased_queue boxing(const std::shared_ptr<parcel_queue>& queue) {
  erased_queue calls;
  calls.push = [queue](element& pushed) {
    auto* const box = new element(std::move(pushed));
    if (queue->try_push(reinterpret_cast<int*>(box))) return true;
    pushed = std::move(*std::unique_ptr<element>(box));
    return false;
  };
  calls.pop = [queue = queue.get()]() -> std::optional<element> {
    const std::optional<int*> box = queue->try_pop();
    if (!box) return std::nullopt;
    if (*box == nullptr) explore::fail_invariant("a pop gave a null pointer, which nobody pushed");
    return std::move(*std::unique_ptr<element>(reinterpret_cast<element*>(*box)));
  };
  calls.attach_consumer = [pop = calls.pop] { return pop; };
  return calls;
}

candidate candidate_of(const bare_guest& guest) {
  const queue_claims& claims = guest.claims;
  const std::optional<std::size_t> room = guest.room();
  if (room == 0) throw std::invalid_argument("the empty queue refuses its first element");
  return {{.name = std::string(guest.name),
           .order = claims.order,
           .preallocates = room != unbounded,
           .make = [&guest](std::size_t capacity) { return boxing(guest.make(capacity)); },
           .progress = claims.progress,
           .terms = {.exact_capacity = false,
                     .exact_empty = claims.exact_empty,
                     .rank_error = claims.rank_error,
                     .delay = claims.delay},
           .room = room},
          &guest};
}

// The explorer chooses the calls too, so a replay file holds them.
choices any_choices(std::size_t steps) {
  std::minstd_rand random(1 + explore::choose(65'535));
  const explore::unobserved hidden;
  const auto draw = [&] {
    choice::digits digits;
    for (auto& digit : digits) digit = static_cast<std::uint8_t>((random() >> 8) % choice::range);
    return choice(digits);
  };
  choices input{draw(), {}};
  std::generate_n(std::back_inserter(input.steps), steps, draw);
  return input;
}

// Each check gives an exit status.
int check_histories(const candidate& queue) {
  // The short ones first, since their reports are the easiest to read.
  for (const auto& [calls, runs] : {std::pair{6, 6000}, {12, 3000}, {36, 1000}}) {
    explore::settings how = queue.settings_for(fmt::format("{}-calls", calls));
    how.runs = runs;
    how.races = false;  // a race that its author accepts must not hide the order
    const explore::result found = explore::check(how, [&, steps = calls] {
      // More calls at once would have too many orders to try.
      const complaint wrong = run_concurrently(queue.kind, any_choices(steps), /*each=*/4);
      if (wrong) explore::fail_invariant(*wrong);
    });
    if (!found.passed()) return found.exit_code();
  }
  return 0;
}

int check_turns(const candidate& queue) {
  const auto made = queue.bare->make(turns::length_for(queue.kind));
  turns played(queue.kind, *made);
  if (const complaint wrong = played.run()) {
    fmt::print(stderr, "{} FAILED with threads that take turns: {}\n", queue.kind.name, *wrong);
    return 1;
  }
  fmt::print(stderr,
             "{}: over {} elements, the rank error was at most {} and the delay at most {}\n",
             queue.kind.name, played.pushes(), played.worst_rank_error(), played.worst_delay());
  return 0;
}

int check_races(const candidate& queue) {
  explore::settings how = queue.settings_for("races");
  how.runs = 10'000;
  const auto body = [&] { crowd_into(*queue.bare->make(explore::choose(2) == 0 ? 1 : 3)); };
  return explore::check(how, body).exit_code();
}

// Tries ever more steps, until the call has no more.
explore::result freeze(const candidate& queue, std::size_t capacity, bool pushes) {
  const queue_kind& kind = queue.kind;
  // Twice round a ring, which may be larger than was asked.
  const std::size_t slots = kind.preallocates ? kind.room.value_or(0) : 0;
  freezing trial{.kind = kind,
                 .capacity = capacity,
                 .pushes = pushes,
                 .survivor_steps = 100'000,
                 .turns = 2 * std::clamp<std::size_t>(slots, 2 * frozen_capacity, 4096),
                 .fails_if_stuck = true};
  for (const unsigned steps : {250, 2000, 16'000}) {
    explore::settings how =
        queue.settings_for(fmt::format("frozen-{}-{}{}", pushes ? "push" : "pop", steps,
                                       capacity == unbounded ? "-unbounded" : ""));
    how.races = false;
    trial.longest_call = steps;
    explore::result found = trial.search(how);
    if (!found.passed() || !found.outcomes.contains(freezing::too_long)) return found;
  }
  throw std::length_error(
      fmt::format("a call takes over {} steps, too many to freeze at each", trial.longest_call));
}

int check_progress(const candidate& queue) {
  const queue_kind& kind = queue.kind;
  if (kind.progress == queue_progress::blocking) {
    fmt::print(stderr, "{} is declared blocking, which needs no check\n", kind.name);
    return 0;
  }
  std::vector capacities{frozen_capacity};
  if (!kind.preallocates && queue.bare == nullptr) capacities.push_back(unbounded);
  std::size_t places = 0;
  for (const std::size_t capacity : capacities) {
    for (const bool pushes : {true, false}) {
      const explore::result found = freeze(queue, capacity, pushes);
      if (!found.passed()) {
        fmt::print(stderr, "{}\n{} was not shown to be lock-free\n", found.report, kind.name);
        return found.exit_code();
      }
      places += found.outcomes.size();
    }
  }
  fmt::print(stderr, "{}: another thread got on at all {} places where a call was frozen\n",
             kind.name, places);
  return 0;
}

struct check {
  std::string_view name;
  int (*run)(const candidate&);
  bool takes_backends;
};

constexpr check checks[] = {{"histories", check_histories, true},
                            {"turns", check_turns, false},
                            {"races", check_races, false},
                            {"progress", check_progress, true}};

std::string usage() {
  std::vector<std::string_view> names;
  names.reserve(guests<bare_guest>.size());
  for (const bare_guest& guest : guests<bare_guest>) names.push_back(guest.name);
  for (const queue_kind& guest : guests<queue_kind>) names.push_back(guest.name);
  return fmt::format(
      "usage: heddle-check-queue NAME [CHECK...]\n"
      "  NAME   one of: {}\n"
      "  CHECK  histories or progress; for a bare queue also turns or races. The default is all",
      fmt::join(names, ", "));
}

candidate candidate_named(std::string_view name) {
  for (const bare_guest& guest : guests<bare_guest>) {
    if (guest.name == name) return candidate_of(guest);
  }
  for (const queue_kind& guest : guests<queue_kind>) {
    if (guest.name == name) return {guest};
  }
  throw std::invalid_argument(fmt::format("there is no queue '{}'\n{}", name, usage()));
}

int run_checks(std::string_view name, std::span<char*> asked) {
  const candidate queue = candidate_named(name);
  std::vector<check> possible;
  std::ranges::copy_if(checks, std::back_inserter(possible),
                       [&](const check& each) { return each.takes_backends || queue.bare; });
  std::vector<check> chosen = asked.empty() ? possible : std::vector<check>();
  for (const std::string_view word : asked) {
    const auto found = std::ranges::find(possible, word, &check::name);
    if (found == possible.end()) {
      throw std::invalid_argument(fmt::format("{} has no check '{}'\n{}", name, word, usage()));
    }
    chosen.push_back(*found);
  }
  detail::os::usable_cpus();  // or each run would read the cgroup's files again
  for (const check& each : chosen) {
    if (const int status = each.run(queue)) return status;
  }
  return 0;
}

}  // namespace
}  // namespace heddle::verify

int main(int argc, char** argv) try {
  if (argc > 1 && argv[1] != std::string_view("--help")) {
    return heddle::verify::run_checks(argv[1], {argv + 2, argv + argc});
  }
  std::puts(heddle::verify::usage().c_str());
  return argc > 1 ? 0 : 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "heddle-check-queue: {}\n", error.what());
  return 2;
}
