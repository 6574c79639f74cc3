#include "bench/sharing/observer.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <unordered_map>

#include "bench/sharing/hooks.hpp"

namespace heddle::bench {
namespace {

constexpr std::uintptr_t line_bytes = 64;
constexpr double hot_from = 1.0 / 20;

struct line_use {
  std::int64_t last_task = -1;
  std::int64_t tasks = 0;
};

// Each thread has its own, so that observing makes no thread wait for another.
struct thread_log {
  bool producer = false;
  std::int64_t task = 0;
  std::int64_t locked = 0;
  std::unordered_map<std::uintptr_t, line_use> lines;
};

std::atomic<bool> observing{false};
std::mutex logs_mutex;
std::list<thread_log> logs;

constinit thread_local thread_log* own_log = nullptr;
constinit thread_local bool unobserved = false;

template <class Entry>
void record(Entry entry) {
  // The linker may have given us instrumented copies of the library's inline functions.
  if (unobserved) return;
  unobserved = true;
  if (observing.load(std::memory_order_relaxed)) {
    if (own_log == nullptr) {
      const std::lock_guard lock(logs_mutex);
      own_log = &logs.emplace_back();
    }
    entry(*own_log);
  }
  unobserved = false;
}

}  // namespace

void note_write(const volatile void* address, std::size_t size) {
  if (size == 0) return;
  record([first = reinterpret_cast<std::uintptr_t>(address), size](thread_log& log) {
    for (auto line = first / line_bytes; line <= (first + size - 1) / line_bytes; ++line) {
      line_use& use = log.lines[line];
      if (use.last_task != log.task) use = {log.task, use.tasks + 1};
    }
  });
}

void note_locked() {
  record([](thread_log& log) { ++log.locked; });
}

void start_observing() {
  unobserved = true;
  logs.clear();
  observing = true;
}

void become_producer() {
  record([](thread_log& log) { log.producer = true; });
}

void end_task() {
  record([](thread_log& log) { ++log.task; });
}

void stop_observing() { observing = false; }

sharing_counts count_observed(std::int64_t tasks) {
  struct line_writes {
    double by_producers = 0;
    double by_workers = 0;
    double by_busiest = 0;
  };
  const auto for_each_task = [&](std::int64_t count) {
    return static_cast<double>(count) / static_cast<double>(tasks);
  };
  sharing_counts counts;
  std::unordered_map<std::uintptr_t, line_writes> lines;
  for (const auto& log : logs) {
    counts.locked += for_each_task(log.locked);
    for (const auto& [line, use] : log.lines) {
      auto& writes = lines[line];
      (log.producer ? writes.by_producers : writes.by_workers) += for_each_task(use.tasks);
      writes.by_busiest = std::max(writes.by_busiest, for_each_task(use.tasks));
    }
  }
  for (const auto& [line, writes] : lines) {
    // A visitor's write takes the line from its busiest writer, and one of that one's takes it
    // back. So a line of its own that others touch once is not shared for every task.
    const double all = writes.by_producers + writes.by_workers;
    const double shared = std::min(all, 2 * (all - writes.by_busiest));
    counts.shared_lines += shared;
    if (shared < hot_from) continue;
    (writes.by_workers < hot_from / 2     ? counts.hot_among_producers
     : writes.by_producers < hot_from / 2 ? counts.hot_among_workers
                                          : counts.hot_between_both) += shared;
  }
  return counts;
}

}  // namespace heddle::bench
