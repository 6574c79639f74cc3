// The calls that -fsanitize=thread compiles in, and the library functions that the link wraps.
// Each does its operation in earnest. One that is missing here fails the link.

#include "bench/sharing/hooks.hpp"

#include <pthread.h>

#include <cstdint>

using heddle::bench::note_locked;
using heddle::bench::note_write;

namespace {

constexpr int strongest = __ATOMIC_SEQ_CST;

template <class Word>
Word* locked_write(Word* word) {
  note_locked();
  note_write(word, 1);
  return word;
}

template <class Word>
bool swap_if_equal(Word* word, Word* expected, Word desired) {
  if (!__atomic_compare_exchange_n(word, expected, desired, false, strongest, strongest))
    return false;
  locked_write(word);
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the compilers and the
// linker choose these names, and the macros' arguments are types
#define HEDDLE_PLAIN(size)                                    \
  void __tsan_read##size(void*) {}                            \
  void __tsan_unaligned_read##size(void*) {}                  \
  void __tsan_write##size(void* to) { note_write(to, size); } \
  void __tsan_unaligned_write##size(void* to) { note_write(to, size); }

#define HEDDLE_MODIFY(bits, Word, name, builtin)                   \
  Word __tsan_atomic##bits##_##name(Word* word, Word value, int) { \
    return builtin(locked_write(word), value, strongest);          \
  }

#define HEDDLE_ATOMIC(bits, Word)                                                                \
  HEDDLE_MODIFY(bits, Word, exchange, __atomic_exchange_n)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_add, __atomic_fetch_add)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_sub, __atomic_fetch_sub)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_and, __atomic_fetch_and)                                       \
  HEDDLE_MODIFY(bits, Word, fetch_or, __atomic_fetch_or)                                         \
  HEDDLE_MODIFY(bits, Word, fetch_xor, __atomic_fetch_xor)                                       \
  Word __tsan_atomic##bits##_load(Word* word, int) { return __atomic_load_n(word, strongest); }  \
  void __tsan_atomic##bits##_store(Word* word, Word value, int order) {                          \
    if (order == strongest) note_locked();                                                       \
    note_write(word, 1);                                                                         \
    __atomic_store_n(word, value, strongest);                                                    \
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

#define HEDDLE_FILL(name, Source)                                \
  void* __real_##name(void*, Source, std::size_t);               \
  void* __wrap_##name(void* to, Source from, std::size_t size) { \
    note_write(to, size);                                        \
    return __real_##name(to, from, size);                        \
  }                                                              \
  void* __tsan_##name(void* to, Source from, std::size_t size) { \
    return __wrap_##name(to, from, size);                        \
  }

// Uncontended, glibc's mutex takes one locked instruction each way.
#define HEDDLE_MUTEX(name)                                  \
  int __real_pthread_mutex_##name(pthread_mutex_t*);        \
  int __wrap_pthread_mutex_##name(pthread_mutex_t* mutex) { \
    const int error = __real_pthread_mutex_##name(mutex);   \
    if (error == 0) locked_write(mutex);                    \
    return error;                                           \
  }

extern "C" {
// clang-format off
HEDDLE_PLAIN(1) HEDDLE_PLAIN(2) HEDDLE_PLAIN(4) HEDDLE_PLAIN(8) HEDDLE_PLAIN(16)
HEDDLE_ATOMIC(8, std::uint8_t) HEDDLE_ATOMIC(16, std::uint16_t)
HEDDLE_ATOMIC(32, std::uint32_t) HEDDLE_ATOMIC(64, std::uint64_t)
HEDDLE_FILL(memcpy, const void*) HEDDLE_FILL(memmove, const void*) HEDDLE_FILL(memset, int)
HEDDLE_MUTEX(lock) HEDDLE_MUTEX(trylock) HEDDLE_MUTEX(unlock)

void __tsan_init() {}
// clang-format on
void __tsan_read_range(void*, std::size_t) {}
void __tsan_write_range(void* to, std::size_t size) { note_write(to, size); }
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void* to, void*) { note_write(to, sizeof(void*)); }
void __tsan_atomic_signal_fence(int) {}

void __tsan_atomic_thread_fence(int order) {
  if (order == strongest) note_locked();
  __atomic_thread_fence(strongest);
}

// Annotations in code that knows of ThreadSanitizer.
void AnnotateHappensBefore(const char*, int, void*) {}
void AnnotateHappensAfter(const char*, int, void*) {}
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
