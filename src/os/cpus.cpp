// How many CPUs the process may use.
#include <heddle/detail/base/os.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace heddle::detail::os {
namespace {

std::size_t cpus_by_affinity() noexcept {
#if defined(__linux__)
  cpu_set_t allowed[8];  // 8,192 CPUs, the kernel's own limit
  if (sched_getaffinity(getpid(), sizeof(allowed), allowed) == 0) {
    return static_cast<std::size_t>(CPU_COUNT_S(sizeof(allowed), allowed));
  }
#endif
  return static_cast<std::size_t>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

}  // namespace

std::size_t usable_cpus() noexcept { return cpus_within_quota(cpus_by_affinity()); }

std::size_t cpus_within_quota(std::size_t cpus) noexcept {
  // Read once: the files cost as much as building a pool.
  static const std::size_t quota = cgroup_cpu_quota("/proc/self/cgroup", "/proc/self/mountinfo");
  return quota != 0 ? std::min(cpus, quota) : cpus;
}

bool has_several_cpus() noexcept {
  static std::atomic<std::size_t> cpus{0};
  if (cpus.load(std::memory_order_relaxed) == 0) {
    cpus.store(cpus_by_affinity(), std::memory_order_relaxed);
  }
  return cpus.load(std::memory_order_relaxed) > 1;
}

int current_cpu() noexcept {
#if defined(__linux__)
  return sched_getcpu();
#else
  return -1;
#endif
}

}  // namespace heddle::detail::os
