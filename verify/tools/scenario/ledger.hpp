// What a run has done so far. All of it is relaxed: a happens-before edge here could hide one that
// the pool lacks.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "verify/tools/scenario/fate.hpp"
#include "verify/tools/scenario/scenario.hpp"
#include "verify/tools/scenario/subject.hpp"

namespace heddle::verify {

template <class T>
class relaxed {
 public:
  relaxed(T value = {}) : value_(value) {}

  T get() const { return value_.load(std::memory_order_relaxed); }
  operator T() const { return get(); }

  relaxed& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }

  T operator++() { return static_cast<T>(value_.fetch_add(1, std::memory_order_relaxed) + 1); }
  void operator+=(T more) { value_.fetch_add(more, std::memory_order_relaxed); }
  T operator--() { return static_cast<T>(value_.fetch_sub(1, std::memory_order_relaxed) - 1); }

 private:
  std::atomic<T> value_;
};

using moment = std::uint64_t;  // a reading of the ledger's clock; 0 is never

// Where a task ran.
enum class site : unsigned char {
  nowhere,
  new_worker,  // as a worker's first task, which may not have been queued
  worker,
  submitter,
  waiter,
  handler,
};

// What a future gave.
enum class ending : unsigned char {
  unknown,
  value,
  exception,
  cancelled,
  discarded,
  evicted,
  handed_back,
  wrong,  // another task's result or exception
};

// What a thread of the scenario, or a running task, is doing.
struct activity {
  relaxed<const operation*> step;
  relaxed<bool> hosting;  // inside that step, its thread runs a task
  relaxed<bool> seated;   // the pool runs it, or a task further out on its thread
  relaxed<bool> holding;  // inside that step, a part waits at its gate
  relaxed<const operation*> waited_out;
};

struct task_record {
  relaxed<verify::fate> fate;
  relaxed<const operation*> offer;
  relaxed<int> producer;  // the thread that offered it
  relaxed<moment> offered;
  relaxed<moment> returned;  // the call that offered it
  relaxed<bool> owed_room;   // it was offered to a pool at rest that had room

  relaxed<int> taker;      // the thread that took it from the queue
  relaxed<moment> sought;  // it left the queue between these two
  relaxed<moment> taken;
  relaxed<bool> left_an_entry;  // it may have ended while it was queued

  relaxed<moment> started;
  relaxed<verify::site> site;
  relaxed<bool> on_worker;
  relaxed<int> releases;
  relaxed<bool> cancel_called;
  relaxed<bool> cancel_refused;
  relaxed<bool> future_dropped;
  relaxed<verify::ending> ending;
  activity doing;

  bool is_pending() const { return fate == fate::queued || fate == fate::running; }
  bool is_member() const { return offer != nullptr && is_bulk(offer.get()->kind); }
  bool ran_in_pool() const { return started != 0 && site != site::handler; }
};

enum class thread_phase : unsigned char { unstarted, active, finished };

struct thread_record {
  relaxed<thread_phase> phase;
  activity doing;
};

struct ledger {
  explicit ledger(const scenario& planned);

  task_record& task(int number) { return tasks[static_cast<std::size_t>(number)]; }
  const task_record& task(int number) const { return tasks[static_cast<std::size_t>(number)]; }
  int task_count() const { return static_cast<int>(tasks.size()); }
  moment tick() {
    ++progress;
    return ++clock;
  }
  bool ever_uses(policy rule) const { return (policies >> static_cast<int>(rule) & 1) != 0; }
  bool succeeded(int number) const;
  // A task that meets an unevictable one is accepted beyond the capacity, and out of its turn.
  bool may_overflow() const { return has_unevictable && ever_uses(policy::discard_oldest); }

  // Calls `visit(task, activity)` for each thread and task that is under way; a thread's `task` is
  // the complement of its index.
  template <class Self, class Visitor>
  static void for_each_actor(Self& book, Visitor visit) {
    for (std::size_t index = 0; index < book.threads.size(); ++index) {
      auto& thread = book.threads[index];
      if (thread.phase == thread_phase::active) visit(~static_cast<int>(index), thread.doing);
    }
    for (int number = 0; number < book.task_count(); ++number) {
      if (book.task(number).fate == fate::running) visit(number, book.task(number).doing);
    }
  }

  const scenario& plan;
  unsigned policies;
  bool has_destroy = false;
  bool has_settle = false;
  bool has_resize = false;
  bool has_unevictable = false;  // Asio's handlers, a strand's turns, or timers that are due
  bool has_when_any = false;
  bool has_timers = false;
  std::uint64_t unnumbered_tasks = 0;  // at most: those of the operations in compose.hpp
  std::uint64_t kept_tasks = 0;        // at most: those of them that a worker keeps in its lane

  relaxed<moment> clock;
  relaxed<moment> progress;  // as the clock, but workers may come and go for ever in a hang
  std::vector<task_record> tasks;
  std::vector<thread_record> threads;
  std::array<relaxed<bool>, limit::gates> gate_open;

  relaxed<bool> shutdown_called;  // either kind
  relaxed<bool> shutdown_now_called;
  relaxed<moment> shutdown_returned;
  relaxed<bool> shutdown_now_returned;
  relaxed<bool> destroy_called;

  relaxed<int> starts;  // calls of the thread factory
  relaxed<std::uint64_t> failed_starts;
  relaxed<std::size_t> live_workers;
  relaxed<std::uint64_t> before_calls;
  relaxed<std::uint64_t> after_calls;
  relaxed<std::uint64_t> hook_throws;
  relaxed<std::uint64_t> errors_reported;
  relaxed<int> terminations;

  // Of the composing operations.
  relaxed<int> compositions;   // under way
  relaxed<int> waiting_forks;  // callables of an outermost parallel_invoke that have yet to start
  relaxed<int> part_errors;    // thrown
  relaxed<int> part_errors_seen;  // by a waiter or by on_error
};

std::string actor_name(int actor);  // as in `for_each_actor`
std::string describe(const operation& step);
std::string describe(const pool_view& pool);
std::string describe(const ledger& book);

}  // namespace heddle::verify
