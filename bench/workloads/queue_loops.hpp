// The loops of the `queues` set, compiled with each queue so that its calls are inlined. Beside a
// call they only read a flag and do arithmetic on locals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "bench/harness/queue_trial.hpp"
#include "bench/workloads/queue_handles.hpp"

namespace heddle::bench {

template <class Queue>
class queue_loops final : public measured_queue {
 public:
  explicit queue_loops(std::size_t capacity) : queue_(with_room_for(capacity)) {}

  static std::unique_ptr<measured_queue> make(std::size_t capacity) {
    return std::make_unique<queue_loops>(capacity);
  }

  traffic produce(trial_part part) override {
    producer to(queue_);
    ledger pushed;
    while (pushed.count % trial_part::batch != 0 || take_batch(*part.signals)) {
      if (!insist(part, [&] { return push(to, part, pushed); })) break;
    }
    return {pushed, {}};
  }

  traffic consume(trial_part part) override {
    consumer from(queue_);
    ledger popped;
    while (insist(part, [&] { return pop(from, popped); })) {
      if (popped.count % trial_part::batch == 0) ++part.signals->free_batches;
    }
    return {{}, popped};
  }

  traffic alternate(trial_part part) override {
    producer to(queue_);
    consumer from(queue_);
    ledger pushed;
    ledger popped;
    while (insist(part, [&] { return push(to, part, pushed); }) &&
           insist(part, [&] { return pop(from, popped); })) {
    }
    return {pushed, popped};
  }

  traffic mix(trial_part part) override {
    producer to(queue_);
    consumer from(queue_);
    ledger pushed;
    ledger popped;
    for (std::uint64_t coins = part.index; !part.over(); delay(part)) {
      coins = coins * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator.
      const auto surplus = static_cast<std::int64_t>(pushed.count - popped.count);
      if (coins >> 63 != 0 && surplus < part.share) {
        push(to, part, pushed);
      } else {
        pop(from, popped);
      }
    }
    return {pushed, popped};
  }

  [[gnu::cold]] ledger drain(std::uint64_t left) override {
    constexpr int patience = 100'000;  // A relaxed queue may miss an item many times.
    consumer from(queue_);
    ledger popped;
    for (int misses = 0; popped.count <= left && misses < (popped.count < left ? patience : 1);) {
      misses = pop(from, popped) ? 0 : misses + 1;
    }
    return popped;
  }

 private:
  using item = typename item_of<Queue>::type;
  using producer = typename producer_of<Queue>::type;
  using consumer = typename consumer_of<Queue>::type;
  static_assert(std::is_integral_v<item> && sizeof(item) >= 4,
                "heddle-bench needs a queue of integers of 32 bits or more");

  static Queue with_room_for(std::size_t capacity) {
    if constexpr (std::is_constructible_v<Queue, std::size_t> && !std::is_aggregate_v<Queue>) {
      return Queue(capacity);
    } else {
      return Queue();
    }
  }

  [[gnu::always_inline]] static bool push(producer& to, const trial_part& part, ledger& pushed) {
    const std::uint64_t next = part.item(pushed.count);
    if (!to.try_push(static_cast<item>(next))) return false;
    pushed.add(next);
    return true;
  }

  [[gnu::always_inline]] static bool pop(consumer& from, ledger& popped) {
    return pop_into<item>(from, [&](item got) { popped.add(static_cast<std::uint64_t>(got)); });
  }

  static void delay(const trial_part& part) {
    if (part.delay_steps != 0) [[unlikely]] {
      delay_about(part.delay_steps);
    }
  }

  // Repeats `call` until it succeeds. False if the trial ended first.
  template <class Call>
  [[gnu::always_inline]] static bool insist(const trial_part& part, Call call) {
    for (unsigned failures = 1; !part.over(); back_off(failures++)) {
      if (!call()) continue;
      delay(part);
      return true;
    }
    return false;
  }

  alignas(128) alignas(Queue) Queue queue_;
};

}  // namespace heddle::bench
