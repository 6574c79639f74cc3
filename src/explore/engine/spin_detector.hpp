#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace heddle::explore::runtime {

// Notices a thread that repeats the same operations, with the same results, and changes nothing.
class spin_detector {
 public:
  // Longer than the bounded spins of libstdc++, which must be able to reach their futex wait.
  static constexpr unsigned stuck_after = 24;

  // How often the thread's last operation has been repeated.
  unsigned repeats() const { return repeats_; }

  void reset() { count_ = repeats_ = 0; }

  // `size` is 0 for an operation that reads no value.
  void note(const void* pc, const volatile void* object, std::uint64_t value = 0,
            unsigned size = 0) {
    for (reading& earlier : std::span(recent_, count_)) {
      if (earlier.pc != pc || earlier.object != object) continue;
      if (earlier.value == value) {
        repeats_ = ++earlier.repeats;
        return;
      }
      count_ = 0;
      break;
    }
    repeats_ = 0;
    if (count_ == capacity) count_ = 0;
    recent_[count_++] = {pc, object, value, size, 0};
  }

  // It has spun for long, and another round would read the same values.
  bool stuck() const {
    if (repeats_ < stuck_after) return false;
    for (const reading& earlier : std::span(recent_, count_)) {
      if (earlier.size == 0 || earlier.repeats + 1 < stuck_after) continue;
      const void* now = const_cast<const void*>(earlier.object);
      if (std::memcmp(now, &earlier.value, earlier.size) != 0) return false;
    }
    return true;
  }

 private:
  static constexpr unsigned capacity = 32;

  struct reading {
    const void* pc;
    const volatile void* object;
    std::uint64_t value;
    unsigned size;
    unsigned repeats;
  };

  unsigned count_;
  unsigned repeats_;
  reading recent_[capacity];
};

}  // namespace heddle::explore::runtime
