// The machine's operating system. The C library's functions are defined here, so that the C++
// library calls them too; outside a simulation they pass the call on.

#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>
#include <cstdint>
#include <ctime>
#include <utility>

#include <heddle/detail/base/os.hpp>

#include "bench/scaling/model/caches.hpp"
#include "bench/scaling/model/costs.hpp"
#include "bench/scaling/model/scheduler.hpp"

namespace heddle::bench::model {
namespace {

constexpr std::int64_t ns_a_second = 1'000'000'000;

void enter_kernel() { compute_for(roughly(cost::system_call)); }

void futex_wait(const void* word, std::uint32_t expected, double span) {
  enter_kernel();
  charge(access::load, word);
  if (*static_cast<const std::uint32_t*>(word) == expected) sleep_on(word, running->clock + span);
}

void futex_wake(const void* word, bool all) {
  enter_kernel();
  wake(word, all);
}

// As glibc's.
enum mutex_state : std::uint8_t { unlocked, held, contended };

int& locked_word(pthread_mutex_t* mutex) {
  charge_atomic(access::locked, mutex);
  return mutex->__data.__lock;
}

bool try_lock(pthread_mutex_t* mutex) {
  int& word = locked_word(mutex);
  if (word != unlocked) return false;
  word = held;
  return true;
}

}  // namespace

#define HEDDLE_PASS_ON(name, ...) \
  if (running == nullptr)         \
  return reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

extern "C" {

int pthread_create(pthread_t* native, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  HEDDLE_PASS_ON(pthread_create, native, attributes, body, argument);
  keep_in_step();
  *native = start_thread(body, argument);
  return 0;
}

int pthread_join(pthread_t native, void** result) {
  HEDDLE_PASS_ON(pthread_join, native, result);
  join_thread(native);
  return 0;
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON(pthread_mutex_trylock, mutex);
  return try_lock(mutex) ? 0 : EBUSY;
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON(pthread_mutex_lock, mutex);
  if (try_lock(mutex)) return 0;
  while (std::exchange(locked_word(mutex), contended) != unlocked) {
    futex_wait(mutex, contended, forever);
  }
  return 0;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  HEDDLE_PASS_ON(pthread_mutex_unlock, mutex);
  if (std::exchange(locked_word(mutex), unlocked) == contended) futex_wake(mutex, false);
  return 0;
}

int clock_gettime(clockid_t which, timespec* time) noexcept {
  HEDDLE_PASS_ON(clock_gettime, which, time);
  charge_barrier(cost::clock);
  // A real machine has been up for a while.
  const auto now = ns_a_second + static_cast<std::int64_t>(running->clock);
  *time = {now / ns_a_second, now % ns_a_second};
  return 0;
}

int nanosleep(const timespec* span, timespec* left) {
  HEDDLE_PASS_ON(nanosleep, span, left);
  enter_kernel();
  sleep_on(span, running->clock + static_cast<double>(span->tv_sec * ns_a_second + span->tv_nsec));
  return 0;
}

int sched_yield() noexcept {
  HEDDLE_PASS_ON(sched_yield);
  enter_kernel();
  yield_core();
  return 0;
}
}

}  // namespace heddle::bench::model

// In place of src/os/cpus.cpp, fence.cpp and sleep.cpp.
namespace heddle::detail::os {

namespace model = bench::model;

std::size_t usable_cpus() noexcept { return model::simulated.cores; }
std::size_t cpus_within_quota(std::size_t cpus) noexcept { return cpus; }
bool has_several_cpus() noexcept { return model::simulated.cores > 1; }
int current_cpu() noexcept { return model::running->core; }

bool has_heavy_fence() noexcept { return true; }

void heavy_fence() noexcept {
  model::enter_kernel();
  if (model::interrupt_others(model::cost::interrupt)) bench::compute_for(model::cost::heavy_fence);
}

void sleep_at(const void* word, std::uint32_t expected, std::int64_t nanoseconds) noexcept {
  model::futex_wait(word, expected,
                    nanoseconds == INT64_MAX ? model::forever : static_cast<double>(nanoseconds));
}

void wake(const void* word) noexcept { model::futex_wake(word, true); }

}  // namespace heddle::detail::os
