#include "verify/tests/properties/queue_trial.hpp"

#include <atomic>

#include <fmt/format.h>

namespace heddle::verify {
namespace {

// One queue, and the history of the calls on it.
class trial {
 public:
  trial(const queue_kind& kind, choice& setup, std::size_t threads)
      : order_(kind.order),
        terms_(kind.terms),
        capacity_(kind.room.value_or(setup.among(std::array<std::size_t, 8>{
            1, 2, 3, 4, 5, 8, 33, kind.preallocates ? std::size_t{100} : unbounded}))),
        push_share_(setup.among(std::array{20, 14, 28})),
        queue_(kind.make(capacity_)),
        history_(threads) {}

  erased_queue::pop_call pop_for(bool consumer) const {
    return consumer ? queue_.attach_consumer() : queue_.pop;
  }

  void step(std::size_t thread, const erased_queue::pop_call& pop, choice draw, bool may_stall) {
    const int kind = draw.below(40);
    if (kind < push_share_) {
      if (queue_.is_bare()) return push(thread, 0, false);  // it never sees the element
      const int urgency = draw.among(std::array{0, 1, -1});
      return push(thread, urgency, may_stall && draw.one_in(2));
    }
    if (kind < 34 || queue_.is_bare()) return take(thread, queue_call::pop, pop);
    if (kind < 36) return take(thread, queue_call::evict, queue_.evict);
    // Only one thread closes and reopens, since the two may not overlap.
    if (kind < 38 || thread != 0) return measure(thread);
    const bool open = !draw.one_in(3);
    record(thread, {.call = open ? queue_call::reopen : queue_call::close},
           [&](queue_event&) { queue_.set_open(open); });
  }

  // Once the other threads have ended. What is not drained is left to the queue's destructor.
  complaint verdict(bool drain) {
    if (!queue_.is_bare()) measure(0);
    for (int left = pushes_; drain && left >= 0; --left) {
      take(0, queue_call::pop, queue_.pop);
      if (!history_[0].back().succeeded) break;
    }
    queue_ = {};
    const char* problem = !is_consistent(history_, order_, capacity_, terms_)
                              ? "no order explains this"
                          : damaged_                 ? "an element was damaged"
                          : ticket_.use_count() != 1 ? "an element was leaked"
                                                     : nullptr;
    if (problem == nullptr) return std::nullopt;
    const std::string bound =
        capacity_ == unbounded ? "" : fmt::format(", at capacity {}", capacity_);
    return fmt::format("{}{}:\n{}", problem, bound, describe(history_));
  }

 private:
  template <class Call>
  void record(std::size_t thread, queue_event event, Call call) {
    event.began = clock_++;
    call(event);
    event.ended = clock_++;
    history_[thread].push_back(event);
  }

  void push(std::size_t thread, int urgency, bool stalls) {
    element offered(++pushes_, urgency, stalls, ticket_);
    record(thread, {.value = offered.value, .urgency = urgency}, [&](queue_event& event) {
      event.succeeded = queue_.push(offered);
      if (!event.succeeded && !offered.ticket) damaged_ = true;
    });
  }

  void take(std::size_t thread, queue_call call, const erased_queue::pop_call& source) {
    record(thread, {.call = call}, [&](queue_event& event) {
      const std::optional<element> taken = source();
      event.succeeded = taken.has_value();
      if (taken) event.value = taken->value;
      if (taken && !taken->ticket) damaged_ = true;
    });
  }

  void measure(std::size_t thread) {
    record(thread, {.call = queue_call::size},
           [&](queue_event& event) { event.value = static_cast<int>(queue_.size()); });
  }

  queue_order order_;
  queue_terms terms_;
  std::size_t capacity_;
  int push_share_;  // in fortieths
  std::shared_ptr<void> ticket_ = std::make_shared<int>();
  erased_queue queue_;
  queue_history history_;
  std::atomic<std::uint64_t> clock_{0};
  std::atomic<int> pushes_{0};
  std::atomic<bool> damaged_{false};
};

}  // namespace

complaint run_sequentially(const queue_kind& kind, const choices& input) {
  choice setup = input.setup;
  trial run(kind, setup, 1);
  {
    const auto pop = run.pop_for(setup.one_in(2));
    for (const choice& draw : input.steps) run.step(0, pop, draw, false);
  }
  return run.verdict(!setup.one_in(4));
}

complaint run_concurrently(const queue_kind& kind, const choices& input, std::size_t each) {
  constexpr std::size_t threads = 3;
  const std::size_t alone = input.steps.size() - std::min(input.steps.size(), each * threads);
  choice setup = input.setup;
  trial run(kind, setup, threads);
  for (std::size_t index = 0; index < alone; ++index) {
    run.step(0, run.pop_for(false), input.steps[index], false);
  }
  const auto play = [&](std::size_t thread, bool consumer) {
    const auto pop = run.pop_for(consumer);
    for (std::size_t index = alone + thread; index < input.steps.size(); index += threads) {
      run.step(thread, pop, input.steps[index], true);
    }
  };
  {
    const std::jthread second(play, 1, setup.one_in(2));
    const std::jthread third(play, 2, setup.one_in(2));
    play(0, setup.one_in(2));
  }
  return run.verdict(true);
}

}  // namespace heddle::verify
