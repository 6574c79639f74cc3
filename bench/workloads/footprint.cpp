// What a pool takes from the machine: CPU time when it has little to do, and memory.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "bench/workloads/jobs.hpp"

namespace heddle::bench {
namespace {

// The bytes in pages that this process has written and shares with no other.
double private_bytes() {
  std::ifstream summary("/proc/self/smaps_rollup");
  double kilobytes = 0;
  for (std::string word; summary >> word;) {
    if (word == "Private_Dirty:" && summary >> kilobytes) return 1024 * kilobytes;
  }
  throw std::runtime_error("cannot read /proc/self/smaps_rollup");
}

[[noreturn]] void weigh_and_exit(const pool_maker& make, const load& what, int answer) noexcept {
  const double before = private_bytes();
  worker_gate gate;
  const warm_pool pool(make, what);
  gate.close(pool, what.workers);
  pool->post_many(what, what.tasks);
  const double each = (private_bytes() - before) / static_cast<double>(what.tasks);
  _exit(write(answer, &each, sizeof each) > 0 ? 0 : 1);
}

}  // namespace

// The whole process is charged, so the producer's own sleeping is in every contender's figure.
void trickle_in(benchmark::State& state, const pool_maker& make, const load& what) {
  const std::chrono::nanoseconds period(what.period_ns);
  warm_pool pool(make, what);
  std::this_thread::sleep_for(2 * period);  // Spinning left from the warm-up is not charged.
  const cpu_meter process;
  for (auto due = wall_clock::now() + period; state.KeepRunning(); due += period) {
    pool->post_many(what, 1);
    std::this_thread::sleep_until(due);
  }
  state.counters[cpu_share.counter] = process.percent();
  pool.await(state.iterations());
}

void stay_idle(benchmark::State& state, const pool_maker& make, const load& what) {
  const std::chrono::nanoseconds period(what.period_ns);
  const warm_pool pool(make, what);
  std::this_thread::sleep_for(period);
  const cpu_meter sleeper(CLOCK_THREAD_CPUTIME_ID);
  const cpu_meter process;
  while (state.KeepRunning()) std::this_thread::sleep_for(period);
  const double all = process.percent();
  state.counters[cpu_share.counter] = std::max(all - sleeper.percent(), 0.0);
}

// Allocators keep what earlier runs freed, which hides it from this process's size. A forked child
// gets its own copy of each page that it writes, new or reused, and so can count them.
void weigh_backlog(benchmark::State& state, const pool_maker& make, const load& what) {
  double each = 0;
  while (state.KeepRunning()) {
    std::array<int, 2> ends{};
    const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
    if (child < 0) throw std::runtime_error("cannot start a process to measure memory");
    if (child == 0) weigh_and_exit(make, what, ends[1]);
    close(ends[1]);
    const bool answered = read(ends[0], &each, sizeof each) == sizeof each;
    close(ends[0]);
    waitpid(child, nullptr, 0);
    if (!answered) throw std::runtime_error("the process that measures memory failed");
  }
  state.counters[task_memory.counter] = each;
}

}  // namespace heddle::bench
