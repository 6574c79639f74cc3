// Workloads for a queue without a pool. An adapter has:
//
//   Queue(backlog)           room for that many items
//   Queue::producer(queue)   one thread's handle, with push(item)
//   Queue::consumer(queue)   one thread's handle, with try_pop(), which gives an optional item
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "bench/harness/contenders.hpp"
#include "bench/workloads/throughput.hpp"

namespace heddle::bench {

using queue_item = std::array<std::uint64_t, 8>;

template <class Queue>
void push_items(Queue& queue, int count) {
  typename Queue::producer producer(queue);
  for (int i = 0; i < count; ++i) producer.push(queue_item{static_cast<std::uint64_t>(i)});
}

template <class Queue>
void pop_items(Queue& queue, int count) {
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

template <class Queue, int Pairs>
void stream_items(benchmark::State& state) {
  constexpr int items_each = 200'000;
  constexpr int items = Pairs * items_each;
  tally done;
  Queue queue(items);
  while (state.KeepRunning()) {
    std::vector<std::jthread> threads;
    for (int pair = 0; pair < Pairs; ++pair) {
      threads.emplace_back(pop_items<Queue>, std::ref(queue), items_each);
      threads.emplace_back(push_items<Queue>, std::ref(queue), items_each);
    }
    done.await(items);
  }
  report_rate(state, item_rate, items);
}

template <class Queue>
std::vector<workload> queue_workloads() {
  return {{"queue-1p1c", stream_items<Queue, 1>}, {"queue-2p2c", stream_items<Queue, 2>}};
}

}  // namespace heddle::bench
