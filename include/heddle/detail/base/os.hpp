// The operating system calls. They order no memory, so a program built with a sanitizer or for the
// explorer may link an uninstrumented copy of them. They use the C library alone, so that copy also
// suits a program with another C++ library or string ABI.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <heddle/detail/base/requirements.hpp>

namespace heddle::detail::os {

// `sleep_on`, in types that every C++ library names alike.
void sleep_at(const void* word, std::uint32_t expected, std::int64_t nanoseconds) noexcept;

// Sleeps while `word` holds `expected`. May return early. `nanoseconds::max()` sets no timer.
inline void sleep_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                     std::chrono::nanoseconds limit) noexcept {
  sleep_at(&word, expected, limit.count());
}

// Wakes all who sleep on that address. The word itself may be gone by now.
void wake(const void* word) noexcept;

// Whether the system is to end this thread's timed sleeps on time, and not batch them with others.
void want_punctual_wakeups(bool wanted) noexcept;

// The CPUs that affinity and the cgroup quota allow; at least 1.
std::size_t usable_cpus() noexcept;
std::size_t cpus_within_quota(std::size_t cpus) noexcept;

// The tightest quota, in whole CPUs, of the cgroups that the file `membership` lists and of their
// ancestors, as far as the mounts in the file `mountinfo` show them; 0 if there is none.
std::size_t cgroup_cpu_quota(const char* membership, const char* mountinfo) noexcept;

bool has_several_cpus() noexcept;

// The CPU that runs this thread, or -1 if the system does not say.
int current_cpu() noexcept;

// In the three calls below, CPUs are numbered from 0 to below this.
inline constexpr int cpu_limit = 1024;

// Writes those that this thread runs on, and returns their count: 0 if the system does not tell.
std::size_t list_own_cpus(int* cpus) noexcept;
// The index of one that no thread of this process may use, or else `count`.
std::size_t first_unavailable_cpu(const int* cpus, std::size_t count) noexcept;
// If the system refuses, the thread keeps what it has.
void run_on_cpus(const int* cpus, std::size_t count) noexcept;

// Names this thread `prefix-thread-M`, or `pool-N-thread-M` if there is no prefix.
void name_this_thread(const char* prefix, std::uint64_t pool, std::uint64_t thread) noexcept;
void read_this_thread_name(char* name, std::size_t room) noexcept;

// Whether `heavy_fence` works here.
bool has_heavy_fence() noexcept;

// As if every other thread ran a seq_cst fence during the call. It pairs with `light_fence`.
void heavy_fence() noexcept;

// A thread's affinity, signal mask, floating-point mode and priority.
struct thread_traits {
  alignas(std::max_align_t) unsigned char bytes[448];
};

thread_traits this_thread_traits() noexcept;

// A new thread inherits from its starter. These give it the `wanted` traits instead: the starter
// calls the first two around the start, and the thread the third. What a thread factory has changed
// in between stays as it is.
thread_traits before_thread_start(const thread_traits& wanted) noexcept;
void after_thread_start(const thread_traits& starter) noexcept;
void adopt_traits(const thread_traits& wanted, const thread_traits& starter) noexcept;

struct stack_range {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
};

// Empty if the system does not tell.
stack_range this_thread_stack() noexcept;

// Where on the stack a local variable belongs, although AddressSanitizer may keep it elsewhere.
std::uintptr_t stack_position(const void* variable) noexcept;

// For a handler that has caught the unwinding of `pthread_exit` or of a cancellation: lets the
// handler end without throwing it again. `exit_thread` takes the exit up later.
void suspend_thread_exit() noexcept;
[[noreturn]] void exit_thread();

// Returns the earlier setting.
bool allow_cancellation(bool allowed) noexcept;

// Whether this thread is inside a call of `exit` that the program made, as a return from `main` is
// not.
bool is_inside_exit() noexcept;

// The state that every copy of heddle in a process shares, with the functions that look after it.
struct process_hooks {
  void* state;
  void (*at_thread_end)(void* argument);
  void (*before_fork)();
  void (*after_fork_in_parent)();
  void (*after_fork_in_child)();
};

// The state of whichever executable or shared library asked first. That one stays loaded.
void* process_wide_state(const process_hooks& own) noexcept;

// Has its `at_thread_end` called after this thread's thread_local destructors. It may fail.
bool call_at_thread_end(void* argument) noexcept;

// Asks the allocator to hand its free pages to the system.
void return_free_memory() noexcept;

}  // namespace heddle::detail::os
