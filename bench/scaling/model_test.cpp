// The model must show what is well known of real machines.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include "bench/scaling/model/machine.hpp"

namespace {

using heddle::bench::compute_for;
using heddle::bench::machine;
using heddle::bench::simulate;
using steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

struct alignas(128) counter {
  std::atomic<long> value{0};
};

counter common;
counter own[heddle::bench::most_simulated_cores];

double nanoseconds_since(steady::time_point start) {
  return std::chrono::duration<double, std::nano>(steady::now() - start).count();
}

// The nanoseconds that so many threads take, from a common start, to call `body` with their
// numbers.
template <class Body>
double time_threads(const machine& shape, int count, Body body) {
  return simulate(shape, [&] {
    const auto start = steady::now() + 100us;
    std::vector<double> took(count);
    std::vector<std::thread> threads(count);
    for (int number = 0; number < count; ++number) {
      threads[number] = std::thread([&, number] {
        compute_for(std::max(-nanoseconds_since(start), 0.0));
        body(number);
        took[number] = nanoseconds_since(start);
      });
    }
    for (auto& each : threads) each.join();
    return std::ranges::max(took);
  });
}

// Millions of steps a second.
double rate(int cores, void (*step)(int)) {
  constexpr int steps = 4096;
  return 1e3 * steps /
         time_threads({.cores = cores, .cores_to_a_cache = cores}, cores, [=](int me) {
           for (int left = steps / cores; left > 0; --left) step(me);
         });
}

void count_privately(int me) {
  for (int i = 0; i < 16; ++i) ++own[me].value;
}

void fetch_and_add(int /*me*/) { ++common.value; }

void compare_and_swap(int /*me*/) {
  long seen = common.value;
  while (!common.value.compare_exchange_weak(seen, seen + 1)) {
  }
}

double stroke_ns(int cores_to_a_cache) {
  constexpr long strokes = 1000;
  const auto play = [](int side) {
    for (long stroke = side; stroke < strokes; stroke += 2) {
      while (common.value != stroke) {
      }
      common.value.store(stroke + 1, std::memory_order_release);
    }
  };
  return time_threads({.cores_to_a_cache = cores_to_a_cache}, 2, play) / strokes;
}

double writer_ns(int readers) {
  return time_threads({.cores = 8}, 1 + readers, [](int me) {
    while (me != 0 && common.value < 1000) {
    }
    while (me == 0 && ++common.value < 1000) compute_for(10);
  });
}

double locked_count() {
  static std::mutex guard;
  static long count = 0;
  std::vector<std::thread> threads(12);
  for (auto& each : threads) {
    each = std::thread([] {
      for (int turn = 0; turn < 100; ++turn) {
        const std::lock_guard lock(guard);
        const long before = count;
        compute_for(3000);
        count = before + 1;
      }
    });
  }
  for (auto& each : threads) each.join();
  return static_cast<double>(count);
}

bool refuses_deadlock() try {
  simulate({}, [] {
    static std::mutex guard;
    const std::lock_guard lock(guard);
    std::thread([] { guard.lock(); }).join();
    return 0.0;
  });
  return false;
} catch (const std::runtime_error&) {
  return true;
}

}  // namespace

int main() {
  int wrong = 0;
  const auto expect = [&](const char* claim, double figure, double least, double most) {
    const bool holds = least <= figure && figure <= most;
    std::printf("%s %s: %.3g, and should be %g to %g\n", holds ? "ok   " : "WRONG", claim, figure,
                least, most);
    wrong += holds ? 0 : 1;
  };
  const auto gain = [](void (*step)(int)) { return rate(64, step) / rate(8, step); };
  expect("private counters scale; 64 cores against 8", gain(count_privately), 7.5, 8.1);
  expect("fetch-and-add levels off; 64 cores against 8", gain(fetch_and_add), 0.9, 1.1);
  expect("a compare-and-swap loop collapses; 64 cores against 8", gain(compare_and_swap), 0, 0.25);
  expect("the probe gives `near_ns`", stroke_ns(2) / machine{}.near_ns, 0.85, 1.15);
  expect("the probe gives `far_ns`", stroke_ns(1) / machine{}.far_ns, 0.85, 1.15);
  expect("readers slow a writer", writer_ns(7) / writer_ns(0), 1.5, 10);
  const auto work = [](int /*me*/) { compute_for(1e6); };
  expect("8 threads take turns on 2 cores", time_threads({}, 8, work) / 1e6, 4, 4.2);
  expect("a mutex excludes, and loses no wake-up", simulate({.cores = 4}, locked_count), 1200,
         1200);
  expect("a deadlock is refused", refuses_deadlock() ? 1 : 0, 1, 1);
  return wrong == 0 ? 0 : 1;
}
