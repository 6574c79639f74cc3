// The operating system calls. They order no memory, so a program built with a sanitizer or for the
// explorer may link an uninstrumented copy of them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace heddle::detail::os {

// Sleeps while `word` holds `expected`. May return early. `nanoseconds::max()` sets no timer.
void sleep_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
              std::chrono::nanoseconds limit) noexcept;

// Wakes all who sleep on that address. The word itself may be gone by now.
void wake(const void* word) noexcept;

// The CPUs that affinity and the cgroup quota allow; at least 1.
std::size_t usable_cpus() noexcept;

// The tightest quota, in whole CPUs, of the cgroups that the file `membership` lists and of their
// ancestors under `mount`; 0 if there is none.
std::size_t cgroup_cpu_quota(const char* membership, const char* mount) noexcept;

bool has_several_cpus() noexcept;

// Names this thread `prefix-thread-M`, or `pool-N-thread-M` if there is no prefix.
void name_this_thread(const char* prefix, std::uint64_t pool, std::uint64_t thread) noexcept;
std::string this_thread_name();

// Asks the allocator to hand its free pages to the system.
void return_free_memory() noexcept;

}  // namespace heddle::detail::os
