// The calls that -fsanitize=thread and prelude.hpp compile in, and the library functions that the
// link wraps. One that is missing here fails the link.

#include <cstddef>
#include <cstdint>
#include <new>

#include "bench/scaling/model/caches.hpp"
#include "bench/scaling/model/costs.hpp"
#include "bench/scaling/model/scheduler.hpp"

namespace heddle::bench::model {
namespace {

constexpr int strongest = __ATOMIC_SEQ_CST;

// In moves of 16 bytes.
void charge_range(access kind, const void* first, std::size_t size) {
  for (std::size_t done = 0; done < size; done += 16) {
    charge(kind, static_cast<const char*>(first) + done);
  }
}

template <class Word>
Word* locked(Word* word) {
  charge_atomic(access::locked, word);
  return word;
}

template <class Word>
bool swap_if_equal(Word* word, Word* expected, Word desired) {
  return __atomic_compare_exchange_n(locked(word), expected, desired, false, strongest, strongest);
}

// An allocator keeps its links in the blocks.
void* charge_allocator(void* block) {
  charge_barrier(cost::allocation);
  if (block != nullptr) charge(access::store, block);
  return block;
}

}  // namespace

void charge_pause() noexcept { charge_barrier(cost::pause); }

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the compilers and the
// linker choose these names, and the macros' arguments are types
#define HEDDLE_PLAIN(size)                                                     \
  void __tsan_read##size(void* from) { charge(access::load, from); }           \
  void __tsan_unaligned_read##size(void* from) { charge(access::load, from); } \
  void __tsan_write##size(void* to) { charge(access::store, to); }             \
  void __tsan_unaligned_write##size(void* to) { charge(access::store, to); }

#define HEDDLE_MODIFY(bits, Word, name, builtin)                   \
  Word __tsan_atomic##bits##_##name(Word* word, Word value, int) { \
    return builtin(locked(word), value, strongest);                \
  }

#define HEDDLE_ATOMIC(bits, Word)                                                                \
  HEDDLE_MODIFY(bits, Word, exchange, __atomic_exchange_n)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_add, __atomic_fetch_add)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_sub, __atomic_fetch_sub)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_and, __atomic_fetch_and)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_or, __atomic_fetch_or)                                         \
  HEDDLE_MODIFY(bits, Word, fetch_xor, __atomic_fetch_xor)                                       \
  Word __tsan_atomic##bits##_load(Word* word, int) {                                             \
    charge_atomic(access::load, word);                                                           \
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);                                              \
  }                                                                                              \
  void __tsan_atomic##bits##_store(Word* word, Word value, int order) {                          \
    charge_atomic(order == strongest ? access::locked : access::store, word);                    \
    __atomic_store_n(word, value, __ATOMIC_RELEASE);                                             \
  }                                                                                              \
  bool __tsan_atomic##bits##_compare_exchange_strong(Word* word, Word* old, Word to, int, int) { \
    return swap_if_equal(word, old, to);                                                         \
  }                                                                                              \
  bool __tsan_atomic##bits##_compare_exchange_weak(Word* word, Word* old, Word to, int, int) {   \
    return swap_if_equal(word, old, to);                                                         \
  }                                                                                              \
  Word __tsan_atomic##bits##_compare_exchange_val(Word* word, Word old, Word to, int, int) {     \
    swap_if_equal(word, &old, to);                                                               \
    return old;                                                                                  \
  }

extern "C" {
// clang-format off
HEDDLE_PLAIN(1) HEDDLE_PLAIN(2) HEDDLE_PLAIN(4) HEDDLE_PLAIN(8) HEDDLE_PLAIN(16)
HEDDLE_ATOMIC(8, std::uint8_t) HEDDLE_ATOMIC(16, std::uint16_t)
HEDDLE_ATOMIC(32, std::uint32_t) HEDDLE_ATOMIC(64, std::uint64_t)

void __tsan_init() {}
// clang-format on
void __tsan_read_range(void* from, std::size_t size) { charge_range(access::load, from, size); }
void __tsan_write_range(void* to, std::size_t size) { charge_range(access::store, to, size); }
void __tsan_vptr_read(void* from) { charge(access::load, from); }
void __tsan_vptr_update(void* to, void*) { charge(access::store, to); }
void __tsan_atomic_signal_fence(int) {}

void __tsan_atomic_thread_fence(int order) {
  if (order == strongest) charge_fence();
}

void* __tsan_memset(void* to, int byte, std::size_t size) {
  charge_range(access::store, to, size);
  return __builtin_memset(to, byte, size);
}

void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  charge_range(access::load, from, size);
  charge_range(access::store, to, size);
  return __builtin_memmove(to, from, size);
}

void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  return __tsan_memmove(to, from, size);
}

// Annotations in code that knows of ThreadSanitizer.
void AnnotateHappensBefore(const char*, int, void*) {}
void AnnotateHappensAfter(const char*, int, void*) {}

// The aligned operator new and operator delete, by which heddle gets all its memory.
void* __real__ZnwmSt11align_val_t(std::size_t, std::align_val_t);
void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  return charge_allocator(__real__ZnwmSt11align_val_t(size, alignment));
}

void __real__ZdlPvSt11align_val_t(void*, std::align_val_t);
void __wrap__ZdlPvSt11align_val_t(void* block, std::align_val_t alignment) {
  __real__ZdlPvSt11align_val_t(charge_allocator(block), alignment);
}
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

}  // namespace heddle::bench::model
