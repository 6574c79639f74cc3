#pragma once

// C++20 atomics. Each location keeps its stores in modification order, and memory holds the last.
// An access may use any store that coherence and the seq_cst rules leave visible: a load reads it,
// and a store goes in just after it. The seq_cst order is the order of execution.

#include <cstdint>
#include <functional>
#include <limits>

#include "model/shadow.hpp"

namespace heddle::explore::runtime {

// A thread's first read or write of a store.
struct sighting {
  sighting* next;
  unsigned thread;
  stamp when;
};

inline constexpr stamp no_fence = std::numeric_limits<stamp>::max();

struct store {
  word value;
  store* older;
  frozen_clock released;  // by the heads of the release sequences that it is in
  sighting first_sighting;
  stamp fences_before_seq_cst_use;  // or no_fence, if no seq_cst operation has used it
  std::uint32_t step;
  bool is_update;  // nothing may come between it and `older`
};

struct watcher {
  watcher* next;
  const volatile void* object;
  std::function<void(std::uint64_t, std::uint64_t)> on_change;
};

enum class update_kind { exchange, add, subtract, bit_and, bit_or, bit_xor, nand };

template <class T>
constexpr T apply(update_kind kind, T old, T operand) {
  switch (kind) {
    case update_kind::add:
      return static_cast<T>(old + operand);
    case update_kind::subtract:
      return static_cast<T>(old - operand);
    case update_kind::bit_and:
      return static_cast<T>(old & operand);
    case update_kind::bit_or:
      return static_cast<T>(old | operand);
    case update_kind::bit_xor:
      return static_cast<T>(old ^ operand);
    case update_kind::nand:
      return static_cast<T>(~(old & operand));
    default:
      return operand;
  }
}

// Each performs the observed thread's pending operation, whose step it has just taken.
template <class T>
struct atomic_model {
  static T load(thread& self);
  static void write(thread& self, T value);
  static T update(thread& self, update_kind kind, T operand);
  static bool compare_exchange(thread& self, T& expected, T desired, order on_failure, bool weak);
};

// libstdc++ counts the waiters of atomic::wait() in a table. It reads the count after a release
// that the standard does not order before the read, though every processor does. A stale read there
// would accuse each std::latch of a lost wake-up, so there are none.
[[gnu::weak, gnu::visibility("default")]] extern char library_wait_table[] __asm__(
    "_ZZNSt8__detail18__waiter_pool_base6_S_forEPKvE3__w");

inline bool is_library_wait_table(const volatile void* object) {
  constexpr std::size_t size = 2048;
  return number(library_wait_table) != 0 && number(object) - number(library_wait_table) < size;
}

void perform_fence(thread& self);

// The kernel has read the latest value for `self`, which cannot see an older one afterwards.
void observe_latest(thread& self, const volatile void* address);

}  // namespace heddle::explore::runtime
