#include "bench/scaling/model/scheduler.hpp"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <queue>
#include <random>
#include <span>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "bench/scaling/model/costs.hpp"

namespace heddle::bench::model {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t stack_size = std::size_t{8} << 20;
constexpr std::size_t parking_room = std::size_t{64} << 10;

struct appointment {
  double time;
  thread* who;
  unsigned turn;

  bool operator<(const appointment& other) const { return time > other.time; }
};

std::array<thread, std::size_t{2} * most_simulated_cores> thread_table;
std::span<thread> threads;
std::array<thread*, most_simulated_cores> on_core{};
std::deque<thread*> runnable;  // They wait for a core.
std::priority_queue<appointment> agenda;

[[noreturn]] void give_up(const char* reason) {
  std::fprintf(stderr, "The simulation cannot go on: %s.\n", reason);
  _exit(1);
}

void set_thread_pointer(pthread_t native) {
  static const bool has_instruction = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;
  if (has_instruction) {
    asm volatile("wrfsbase %0" : : "r"(native) : "memory");
  } else {
    syscall(SYS_arch_prctl, ARCH_SET_FS, native);
  }
}

void schedule(thread& who, double time) {
  agenda.push({time, &who, ++who.turn});
  horizon = std::min(horizon, time);
}

void note_departure(context::transfer_t from) {
  static_cast<thread*>(from.data)->suspended = from.fctx;
}

// Returns when this thread's next appointment is due.
void run_next() {
  appointment next{};
  do {
    if (agenda.empty()) give_up("every thread sleeps");
    next = agenda.top();
    agenda.pop();
  } while (next.turn != next.who->turn);
  next.who->clock = next.time;
  horizon = agenda.empty() ? forever : agenda.top().time;
  thread* const self = std::exchange(running, next.who);
  if (self == next.who) return;
  set_thread_pointer(next.who->native);
  note_departure(context::jump_fcontext(next.who->suspended, self));
}

void place(thread& who, int core, double time) {
  on_core[core] = &who;
  who.core = who.last_core = core;
  who.slice_end = time + cost::time_slice;
  schedule(who, time);
}

void leave_core() {
  const int core = std::exchange(running->core, no_core);
  on_core[core] = nullptr;
  if (runnable.empty()) return;
  place(*runnable.front(), core, running->clock + cost::context_switch);
  runnable.pop_front();
}

// Its last core if that is idle, or else the next that is. False if it has to wait for one.
bool find_core(thread& who, double time) {
  who.sleeps_on = nullptr;
  for (int step = 0; step < simulated.cores; ++step) {
    const int core = (who.last_core + step) % simulated.cores;
    if (on_core[core] != nullptr) continue;
    place(who, core, time + roughly(cost::idle_exit));
    return true;
  }
  ++who.turn;
  runnable.push_back(&who);
  return false;
}

void enter(context::transfer_t from) {
  note_departure(from);
  running->body(running->argument);
  keep_in_step();
  running->has_ended = true;
  wake(running, true);
  leave_core();
  run_next();
}

// A real thread that does nothing lends the fiber its identity, its thread-local storage and the
// rest of its stack, so that the C library needs no persuading.
void borrow_native_thread(thread& borrower) {
  static const auto create =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  const auto park = [](void* frame) -> void* {
    __atomic_store_n(static_cast<void**>(frame), __builtin_frame_address(0), __ATOMIC_RELEASE);
    for (;;) syscall(SYS_pause);
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  char* frame = nullptr;
  if (create(&borrower.native, &attributes, park, static_cast<void*>(&frame)) != 0) {
    give_up("the system refused a thread");
  }
  pthread_attr_destroy(&attributes);
  while (__atomic_load_n(&frame, __ATOMIC_ACQUIRE) == nullptr) syscall(SYS_sched_yield);
  // Staggered, or the tops of all stacks would compete for the same sets of the real cache.
  char* const top = frame - parking_room - 320 * threads.size();
  borrower.suspended = context::make_fcontext(top, stack_size / 2, enter);
}

[[noreturn]] void run_alone(const std::function<double()>& program, double& result) {
  auto call = [&] { result = program(); };
  thread outside;
  running = &outside;
  start_thread(
      [](void* given) -> void* {
        (*static_cast<decltype(call)*>(given))();
        _exit(0);
      },
      &call);
  run_next();
  std::abort();
}

}  // namespace

double roughly(double nanoseconds) {
  static std::minstd_rand dice;
  return nanoseconds * (0.5 + static_cast<double>(dice()) / std::minstd_rand::modulus);
}

void let_others_catch_up() {
  thread& self = *running;
  self.clock += std::exchange(self.interrupted, 0);
  schedule(self, self.clock);
  run_next();
  if (self.clock >= self.slice_end) yield_core();
}

pthread_t start_thread(void* (*body)(void*), void* argument) {
  if (threads.size() == thread_table.size()) give_up("it has 256 threads already");
  threads = {thread_table.data(), threads.size() + 1};
  thread& fresh = threads.back();
  fresh.body = body;
  fresh.argument = argument;
  borrow_native_thread(fresh);
  find_core(fresh, running->clock);
  return fresh.native;
}

void join_thread(pthread_t native) {
  keep_in_step();
  const thread& other = *std::ranges::find(threads, native, &thread::native);
  if (!other.has_ended) sleep_on(&other, forever);
}

void sleep_on(const void* address, double until) {
  thread& self = *running;
  self.sleeps_on = address;
  self.asleep_since = self.clock;
  leave_core();
  if (until != forever) schedule(self, std::max(until, self.clock) + cost::timer_slack);
  run_next();
  if (self.core != no_core) return;
  find_core(self, self.clock);  // Its timer has rung.
  run_next();
}

void wake(const void* address, bool all) {
  do {
    thread* oldest = nullptr;
    for (thread& each : threads) {
      if (each.sleeps_on != address) continue;
      if (oldest == nullptr || each.asleep_since < oldest->asleep_since) oldest = &each;
    }
    if (oldest == nullptr) return;
    running->clock += find_core(*oldest, running->clock) ? cost::wake_call : cost::context_switch;
  } while (all);
}

void yield_core() {
  thread& self = *running;
  self.slice_end = self.clock + cost::time_slice;
  if (runnable.empty()) return;
  leave_core();
  runnable.push_back(&self);
  run_next();
}

bool interrupt_others(double nanoseconds) {
  bool any = false;
  for (thread* other : on_core) {
    if (other == nullptr || other == running) continue;
    other->interrupted += nanoseconds;
    any = true;
  }
  return any;
}

}  // namespace heddle::bench::model

namespace heddle::bench {

void compute_for(double nanoseconds) {
  model::running->clock += nanoseconds;
  model::running->last_miss = {};
  model::keep_in_step();
}

double simulate(const machine& shape, const std::function<double()>& program) {
  if (shape.cores < 1 || shape.cores > most_simulated_cores || shape.cores_to_a_cache < 1) {
    throw std::invalid_argument("a simulated machine has 1 to 128 cores");
  }
  static void* const shared =
      mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared != MAP_FAILED ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot simulate");
  double& result = *static_cast<double*>(shared);
  if (child == 0) {
    model::simulated = shape;
    model::run_alone(program, result);
  }
  int status = 1;
  waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error("a simulation did not reach its end");
  return result;
}

}  // namespace heddle::bench
