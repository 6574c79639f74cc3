// Sleeping on a word: by futex on Linux, and by a table of condition variables elsewhere.
#include <heddle/detail/os.hpp>

#if defined(__linux__) && !defined(HEDDLE_PORTABLE_SLEEP)

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace heddle::detail::os {

void sleep_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
              std::chrono::nanoseconds limit) noexcept {
  constexpr long per_second = 1'000'000'000;
  const timespec span{static_cast<time_t>(limit.count() / per_second),
                      static_cast<long>(limit.count() % per_second)};
  const bool timed = limit != std::chrono::nanoseconds::max();
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timed ? &span : nullptr, nullptr, 0);
}

void wake(const void* word) noexcept {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace heddle::detail::os

#else

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <new>

namespace heddle::detail::os {
namespace {

struct bucket {
  std::mutex mutex;
  std::condition_variable changed;
};

bucket& bucket_of(const void* word) {
  constexpr std::size_t buckets = 61;
  // Never destroyed: workers may outlive the statics.
  using table_type = std::array<bucket, buckets>;
  alignas(table_type) static unsigned char room[sizeof(table_type)];
  static table_type& table = *::new (room) table_type;
  return table[reinterpret_cast<std::uintptr_t>(word) % buckets];
}

}  // namespace

void sleep_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
              std::chrono::nanoseconds limit) noexcept {
  bucket& shared = bucket_of(&word);
  std::unique_lock lock(shared.mutex);
  if (word.load(std::memory_order_relaxed) != expected) return;
  // A longer span would overflow inside `wait_for`.
  shared.changed.wait_for(lock, std::min<std::chrono::nanoseconds>(limit, std::chrono::hours(24)));
}

void wake(const void* word) noexcept {
  bucket& shared = bucket_of(word);
  const std::lock_guard lock(shared.mutex);
  shared.changed.notify_all();
}

}  // namespace heddle::detail::os

#endif
