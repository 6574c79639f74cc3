// queue-NpNc: bursts of large items, each between new threads. The queue is as bare_queue.hpp
// describes, but holds `queue_item`s and is always given its capacity.
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "bench/bare_queue.hpp"
#include "bench/harness/contenders.hpp"
#include "bench/harness/tally.hpp"

namespace heddle::bench {

using queue_item = std::array<std::uint64_t, 8>;

template <class Queue>
ledger push_items(Queue& queue, std::uint64_t count) {
  typename producer_of<Queue>::type producer(queue);
  ledger pushed;
  while (pushed.count < count) {
    if (producer.try_push(queue_item{pushed.count})) pushed.add(pushed.count);
  }
  return pushed;
}

template <class Queue>
ledger pop_items(Queue& queue, std::uint64_t count) {
  typename consumer_of<Queue>::type consumer(queue);
  ledger popped;
  const auto use = [&](queue_item& item) {
    benchmark::DoNotOptimize(item);
    popped.add(item.front());
    count_task();
  };
  while (popped.count < count) {
    if (!pop_into<queue_item>(consumer, use)) std::this_thread::yield();
  }
  return popped;
}

// Pushes or pops so many items, on the calling thread.
using item_mover = std::function<ledger(std::uint64_t count)>;
void time_item_bursts(benchmark::State& state, const std::string& contender, const load& what,
                      const item_mover& push, const item_mover& pop);

template <class Queue>
bool enter_queue(const std::string& name, role side) {
  return enter_contender(name, side, [name](const load& what) -> runner {
    if (what.kind != job::raw_queue) return {};
    return [name, what](benchmark::State& state) {
      Queue queue(what.tasks);
      time_item_bursts(
          state, name, what, [&](std::uint64_t count) { return push_items(queue, count); },
          [&](std::uint64_t count) { return pop_items(queue, count); });
    };
  });
}

// For every workload that has no pool.
template <template <class> class Queue>
bool enter_queue_peer(const std::string& name) {
  enter_queue<Queue<queue_item>>(name, role::peer);
  return enter_bare_queue<Queue<std::uint64_t>>(name, role::peer);
}

}  // namespace heddle::bench
