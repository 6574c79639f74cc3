// Workloads for a queue without a pool. An adapter has:
//
//   Queue(backlog)           room for that many items
//   Queue::producer(queue)   one thread's handle, with push(item)
//   Queue::consumer(queue)   one thread's handle, with try_pop(), which gives an optional item
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <thread>
#include <vector>

#include "bench/harness/contenders.hpp"
#include "bench/harness/measures.hpp"
#include "bench/harness/tally.hpp"

namespace heddle::bench {

using queue_item = std::array<std::uint64_t, 8>;

template <class Queue>
void push_items(Queue& queue, std::int64_t count) {
  typename Queue::producer producer(queue);
  for (std::int64_t i = 0; i < count; ++i) producer.push(queue_item{static_cast<std::uint64_t>(i)});
}

template <class Queue>
void pop_items(Queue& queue, std::int64_t count) {
  typename Queue::consumer consumer(queue);
  while (count > 0) {
    if (auto item = consumer.try_pop()) {
      benchmark::DoNotOptimize(*item);
      count_task();
      --count;
    } else {
      std::this_thread::yield();
    }
  }
}

template <class Queue>
void stream_items(benchmark::State& state, const load& what) {
  const std::int64_t items_each = what.tasks / what.producers;
  tally done;
  Queue queue(what.tasks);
  while (state.KeepRunning()) {
    std::vector<std::jthread> threads;
    for (int pair = 0; pair < what.producers; ++pair) {
      threads.emplace_back([&] { pop_items(queue, items_each); });
      threads.emplace_back([&] { push_items(queue, items_each); });
    }
    done.await(what.tasks);
  }
  report_rate(state, item_rate, what.tasks);
}

template <class Queue>
bool enter_queue(const std::string& name, role side) {
  return enter_contender(name, side, [](const load& what) -> runner {
    if (what.kind != job::raw_queue) return {};
    return [what](benchmark::State& state) { stream_items<Queue>(state, what); };
  });
}

}  // namespace heddle::bench
