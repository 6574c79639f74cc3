// Programs for triage.sh, which finds their lines by the words in the comments.
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cassert>
#include <cstring>

namespace {

pthread_t start(void (*body)()) {
  pthread_t thread{};
  const auto call = [](void* function) -> void* {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  pthread_create(&thread, nullptr, call, reinterpret_cast<void*>(body));
  return thread;
}

void both(void (*first)(), void (*second)()) {
  const pthread_t other = start(first);
  second();
  pthread_join(other, nullptr);
}

int hits;
int misses;
std::atomic<int> balance;
pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;

void lock_both(pthread_mutex_t& outer, pthread_mutex_t& inner) {
  pthread_mutex_lock(&outer);
  pthread_mutex_lock(&inner);  // inner lock
  pthread_mutex_unlock(&inner);
  pthread_mutex_unlock(&outer);
}

void forwards() { lock_both(left, right); }
void backwards() { lock_both(right, left); }

void count_and_pay() {
  ++hits;  // in every schedule, so it comes before the other failures
  ++misses;
  balance = balance + 1;
}

void four_bugs() {
  both(count_and_pay, count_and_pay);
  assert(balance == 2);
  both(forwards, backwards);
}

void spins_or_loses() {
  both([] { balance = balance + 1; }, [] { balance = balance + 2; });
  while (balance == 3) sched_yield();
  assert(balance == 0);
}

void bump(int& count) { ++count; }

namespace gauges {
namespace {

template <class T>
struct meter {
  static void sample(T /*unused*/) { bump(hits); }
};

}  // namespace
}  // namespace gauges

void serve() { bump(hits); }
void sample() { gauges::meter<long>::sample(0); }

// The last two share the racing line with the first, and not its caller.
void three_callers() {
  const pthread_t sampler = start(sample);
  both(serve, serve);
  pthread_join(sampler, nullptr);
}

std::atomic<bool> is_locked;
std::atomic<int> work;

void work_under_spin_lock() {
  for (int round = 0; round < 100; ++round) {
    while (is_locked.exchange(true)) {
    }
    ++work;
    is_locked = false;
  }
}

void needle() {
  work_under_spin_lock();
  const int seen = balance;  // the needle's load
  balance = seen + 1;        // the needle's store
  work_under_spin_lock();
}

void haystack() {
  both(needle, needle);
  assert(balance == 2);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  if (is("four_bugs")) four_bugs();
  if (is("spins_or_loses")) spins_or_loses();
  if (is("two_callers")) both(sample, serve);
  if (is("three_callers")) three_callers();
  if (is("deadlock")) both(forwards, backwards);
  if (is("haystack")) haystack();
}
