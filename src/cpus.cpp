// How many CPUs the process may use.
#include <heddle/detail/os.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <thread>

#if defined(__linux__)
#include <sched.h>
#include <unistd.h>
#endif

namespace heddle::detail::os {
namespace {

constexpr std::size_t path_size = 4096;

std::size_t cpus_by_affinity() noexcept {
#if defined(__linux__)
  cpu_set_t allowed[8];  // 8,192 CPUs, the kernel's own limit
  if (sched_getaffinity(getpid(), sizeof(allowed), allowed) == 0) {
    return static_cast<std::size_t>(CPU_COUNT_S(sizeof(allowed), allowed));
  }
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

// The file's first two numbers. One that is missing, or is a word such as `max`, stays 0.
struct numbers {
  long long first = 0;
  long long second = 0;
};

numbers read_numbers(const char* mount, const char* folder, const char* group, const char* name) {
  char path[2 * path_size];
  std::snprintf(path, sizeof(path), "%s%s%s/%s", mount, folder, group, name);
  numbers found;
  if (std::FILE* file = std::fopen(path, "r")) {
    if (std::fscanf(file, "%lld %lld", &found.first, &found.second) < 1) found = {};
    std::fclose(file);
  }
  return found;
}

std::size_t quota_of(const char* mount, const char* group, bool unified) {
  const auto [quota, period] =
      unified ? read_numbers(mount, "", group, "cpu.max")
              : numbers{read_numbers(mount, "/cpu", group, "cpu.cfs_quota_us").first,
                        read_numbers(mount, "/cpu", group, "cpu.cfs_period_us").first};
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota - 1) / period + 1) : 0;
}

bool lists_cpu(const char* controllers) {
  char padded[path_size + 2];
  std::snprintf(padded, sizeof(padded), ",%s,", controllers);
  return std::strstr(padded, ",cpu,") != nullptr;
}

}  // namespace

std::size_t cgroup_cpu_quota(const char* membership, const char* mount) noexcept {
  std::FILE* file = std::fopen(membership, "r");
  if (file == nullptr) return 0;
  std::size_t tightest = 0;
  // Each line is `id:controllers:path`, and version 2 lists no controllers.
  for (char line[path_size]; std::fgets(line, sizeof(line), file) != nullptr;) {
    line[std::strcspn(line, "\n")] = '\0';
    char* controllers = std::strchr(line, ':');
    char* group = controllers != nullptr ? std::strchr(++controllers, ':') : nullptr;
    if (group == nullptr) continue;
    *group++ = '\0';
    const bool unified = *controllers == '\0';
    if (!unified && !lists_cpu(controllers)) continue;
    for (char* end = group + std::strlen(group); end != nullptr; end = std::strrchr(group, '/')) {
      *end = '\0';
      const std::size_t quota = quota_of(mount, group, unified);
      if (quota != 0 && (tightest == 0 || quota < tightest)) tightest = quota;
    }
  }
  std::fclose(file);
  return tightest;
}

std::size_t usable_cpus() noexcept {
  // Read once: the files cost as much as building a pool.
  static const std::size_t quota = cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  const std::size_t cpus = cpus_by_affinity();
  return quota != 0 ? std::min(cpus, quota) : cpus;
}

bool has_several_cpus() noexcept {
  static std::atomic<std::size_t> cpus{0};
  if (cpus.load(std::memory_order_relaxed) == 0) {
    cpus.store(cpus_by_affinity(), std::memory_order_relaxed);
  }
  return cpus.load(std::memory_order_relaxed) > 1;
}

}  // namespace heddle::detail::os
