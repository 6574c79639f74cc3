#include "bench/sharing/observer.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <unordered_map>

#include "bench/sharing/hooks.hpp"

namespace heddle::bench {
namespace {

constexpr std::uintptr_t line_bytes = 64;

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
  struct writers {
    int producers = 0;
    int workers = 0;
    double writes = 0;
  };
  const auto for_each_task = [&](std::int64_t count) {
    return static_cast<double>(count) / static_cast<double>(tasks);
  };
  sharing_counts counts;
  std::unordered_map<std::uintptr_t, writers> lines;
  for (const auto& log : logs) {
    counts.locked += for_each_task(log.locked);
    for (const auto& [line, use] : log.lines) {
      ++(log.producer ? lines[line].producers : lines[line].workers);
      lines[line].writes += for_each_task(use.tasks);
    }
  }
  for (const auto& [line, by] : lines) {
    if (by.producers + by.workers < 2) continue;
    counts.shared_lines += by.writes;
    if (by.writes < 1.0 / 20) continue;
    (by.workers == 0     ? counts.hot_among_producers
     : by.producers == 0 ? counts.hot_among_workers
                         : counts.hot_between_both) += by.writes;
  }
  return counts;
}

}  // namespace heddle::bench
