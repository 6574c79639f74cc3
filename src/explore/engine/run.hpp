#pragma once

// The state of the run in progress. A worker process has one kernel thread, so these are plain
// globals; in any other process `running` stays null and every hook passes its call on.

#include <cstdint>
#include <functional>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <heddle/explore/result.hpp>
#include <heddle/explore/settings.hpp>

#include "engine/thread.hpp"

namespace heddle::explore::runtime {

class search_strategy;
struct watcher;

inline constinit thread* running = nullptr;   // null outside a run, and in the runtime's own work
inline constinit thread* observed = nullptr;  // `running`, unless it is in an unobserved scope

union thread_table {
  constexpr thread_table() : unused{} {}
  thread& operator[](unsigned id) { return all[id]; }

  char unused;
  thread all[max_threads];
};
inline constinit thread_table threads;

inline constexpr std::uint32_t no_deviation = ~0U;  // for the rest of the run

// Set to these values as each run begins.
struct run_state {
  search_strategy* strategy = nullptr;
  std::uint32_t steps = 0;
  std::uint32_t step_limit = 0;
  std::uint64_t first_epoch = 0;
  bool trusts_stacks = false;  // see private_stacks.hpp
  bool must_repeat = false;
  unsigned overtime_laps = 0;  // see long_runs.hpp
  // A strategy that sets these is asked less often. The running thread goes on until `turn_end`,
  // unless it polls or some thread's state changes, and no store is chosen before `next_deviation`.
  std::uint32_t turn_end = 0;
  std::uint32_t next_deviation = 0;
  std::uint32_t next_checkpoint = 0;  // the step at which the scheduler next takes its slow path
  std::uint32_t last_change = 0;      // the latest step that changed shared memory
  unsigned thread_count = 0;
  unsigned enabled_count = 0;
  unsigned guarded_count = 0;  // threads whose pending operation has a `ready` test
  unsigned freezing_count = 0;
  unsigned sleeper_count = 0;  // threads in a step that may time out or wake spuriously
  std::uintptr_t memory_top = space::run_memory.begin + sizeof(clock_block);

  instant now = 0;
  instant next_deadline = never;  // may be too early, never too late
  unsigned idle_clock_reads = 0;
  std::uint32_t last_clock_change = 0;
  instant cpu_time = 0;
  unsigned delays = 0;
  std::uint32_t last_delay = 0;
  std::uint32_t clock_reads = 0;
  std::uint32_t timers_fired = 0;
  std::uint64_t entropy = 0;

  frozen_clock fenced = nullptr;  // all that happens before any seq_cst fence so far
  stamp fence_count = 0;
  exit_handler* exit_handlers = nullptr;
  exit_handler* quick_exit_handlers = nullptr;
  void (*after_last_thread)() = nullptr;
  struct changed_protection* changed_protections = nullptr;
  bool may_have_loaded = false;  // a library or a locale
  struct signal_actions* signals = nullptr;
  struct benign_range* benign_ranges = nullptr;
  int membarrier_registrations = 0;
  struct stream_lock* stream_locks = nullptr;
  struct io_state* io = nullptr;  // made by the first call on a descriptor or a file
  watcher* watchers = nullptr;
  std::function<std::string()>* explain_deadlock = nullptr;
};
inline constinit run_state run;

// The same for every run of a worker.
struct worker_state {
  const settings* how = nullptr;
  std::uint32_t run_number = 0;
  std::uint64_t last_epoch = 0;
  std::uint64_t location_generation = 0;  // see checked_use
  bool weak_memory = false;
  bool plain_steps = false;
  bool auditing = false;
  bool counts_preemptions = true;  // the search does not
  bool reporting = false;          // this is the last run, made for the report
  bool tracing = false;            // and its steps are still being recorded
  bool instrumented = false;       // some code was compiled for the explorer
  bool knows_all_frames = false;   // all code announces the frames that it shares
  bool ran_clang_code = false;     // which is instrumented only in part
  bool shows_output = false;
  bool under_debugger = false;
  std::uintptr_t traced_granule = 0;    // plain accesses here are traced too
  search_strategy* overtime = nullptr;  // a fair one, in a worker that searches
  fiber root{};
};
inline constinit worker_state worker;

inline std::uint64_t new_epoch() { return worker.last_epoch += epoch_unit; }

inline constinit thread* enabled_table[max_threads]{};
inline std::span<thread*> enabled_threads() { return {enabled_table, run.enabled_count}; }
inline std::span<thread> all_threads() { return {threads.all, run.thread_count}; }
inline std::span<step> steps_taken() {
  return {pointer_at<step>(space::step_log.begin), run.steps};
}

// One of the two accesses of a race or a use after free.
struct party {
  unsigned thread = 0;
  op kind = op::read;
  const void* pc = nullptr;
};

struct failure {
  verdict kind = verdict::passed;
  std::string message;
  std::uintptr_t address = 0;  // of the memory at fault, if there is any
  party culprit{};
  party earlier{};
};

// Runs `body` once. The result is valid until the next run.
const failure& execute(const std::function<void()>& body, search_strategy& strategy,
                       std::uint64_t step_limit);

// These leave the run, without unwinding its stacks.
[[noreturn]] void end_run();
[[noreturn]] void fail_run(failure found);
[[noreturn]] void fail_run(verdict kind, std::string_view message);
[[noreturn]] void refuse_call(std::string_view name);

// Keeps the hooks and the program's heap away from the runtime's own library calls.
class outside_run {
 public:
  // Writes nothing when there is no run, since the process may then have real threads.
  outside_run() : running_(running), observed_(observed) {
    if (running_ != nullptr) running = observed = nullptr;
  }
  ~outside_run() {
    if (running_ == nullptr) return;
    running = running_;
    observed = observed_;
  }
  outside_run(const outside_run&) = delete;
  outside_run& operator=(const outside_run&) = delete;

 private:
  thread* running_;
  thread* observed_;
};

// Memory that is dropped, with no destructors, when the run ends. The scheduler checks the limit.
inline void* allocate_for_run(std::size_t size) {
  return pointer_at(std::exchange(run.memory_top, run.memory_top + align_up(size, 16)));
}

template <class T, class... Arguments>
T* make_for_run(Arguments&&... arguments) {
  return new (allocate_for_run(sizeof(T))) T{std::forward<Arguments>(arguments)...};
}

}  // namespace heddle::explore::runtime
