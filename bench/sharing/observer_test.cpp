// Instrumented code whose counts are known. GoogleTest would double the time to compile it.

#include "bench/sharing/observer.hpp"

#include <atomic>
#include <cmath>
#include <cstdio>
#include <latch>
#include <mutex>
#include <thread>

namespace {

template <class Value>
struct alignas(64) on_a_line {
  Value value{};
};

constexpr int known_tasks = 2000;

on_a_line<std::atomic<int>> tail;
on_a_line<std::atomic<int>> own[3];
on_a_line<std::mutex> guard;
on_a_line<int> slots[known_tasks];
std::latch all_produced(2);

void produce(int half) {
  heddle::bench::become_producer();
  for (int task = half; task < known_tasks; task += 2) {
    ++tail.value;
    own[half].value.store(task, std::memory_order_release);
    const std::lock_guard lock(guard.value);
    slots[task].value = task;
    heddle::bench::end_task();
  }
  all_produced.count_down();
}

void consume() {
  all_produced.wait();
  own[0].value = 0;  // Once is not sharing.
  for (auto& slot : slots) {
    guard.value.lock();
    own[2].value = ++slot.value;
    guard.value.unlock();
    heddle::bench::end_task();
  }
}

}  // namespace

int main() {
  heddle::bench::start_observing();
  {
    const std::jthread threads[]{std::jthread(produce, 0), std::jthread(produce, 1),
                                 std::jthread(consume)};
  }
  heddle::bench::stop_observing();
  const auto counts = heddle::bench::count_observed(known_tasks);
  int wrong = 0;
  const auto expect = [&](const char* name, double counted, double known) {
    std::printf("%s: counted %.3f, known %.0f\n", name, counted, known);
    if (std::abs(counted - known) > 0.02) ++wrong;  // Starting a thread adds a few.
  };
  expect("locked", counts.locked, 6);              // The tail, the mutex four times, one store.
  expect("shared lines", counts.shared_lines, 5);  // The tail, the mutex twice, the slot twice.
  expect("hot among producers", counts.hot_among_producers, 1);
  expect("hot among workers", counts.hot_among_workers, 0);
  expect("hot between both", counts.hot_between_both, 2);
  return wrong == 0 ? 0 : 1;
}
