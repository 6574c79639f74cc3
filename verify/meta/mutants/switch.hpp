// What scripts/mutate puts into its copy of the library, which holds every mutant at once.
//   HEDDLE_MUTANT          the number of the one that is switched on
//   HEDDLE_MUTANTS_REACHED a file with a byte for each, which becomes '1' when its place is reached
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <type_traits>

namespace heddle_mutant {

// Each mark is made twice. The file's mapping outlasts a crash, but the explorer keeps a run's
// writes to a file from the real one; it shares only anonymous memory with the caller.
class record {
 public:
  explicit record(const char* path) {
    if (path == nullptr) return;
    const int file = open(path, O_RDWR);
    size_ = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
    in_file_ = map(MAP_SHARED, file);
    in_memory_ = map(MAP_SHARED | MAP_ANONYMOUS, -1);
    close(file);
  }

  record(const record&) = delete;
  record& operator=(const record&) = delete;

  ~record() {
    for (std::size_t number = 0; number < size_; ++number) {
      if (in_memory_[number] != 0) in_file_[number] = '1';
    }
  }

  [[gnu::no_sanitize_thread]] void mark(int number) const noexcept {
    if (size_ != 0 && in_memory_[number] == 0) in_file_[number] = in_memory_[number] = '1';
  }

 private:
  char* map(int flags, int file) const {
    void* const bytes = mmap(nullptr, size_, PROT_READ | PROT_WRITE, flags, file, 0);
    if (bytes == MAP_FAILED) std::abort();
    return static_cast<char*>(bytes);
  }

  std::size_t size_ = 0;
  char* in_file_ = nullptr;
  char* in_memory_ = nullptr;
};

inline int number_in(const char* text) { return text != nullptr ? std::atoi(text) : 0; }

inline const int chosen = number_in(std::getenv("HEDDLE_MUTANT"));
inline const record reached(std::getenv("HEDDLE_MUTANTS_REACHED"));

// Hidden from the explorer, so that a run takes the steps that it would take without it.
[[gnu::no_sanitize_thread, gnu::noinline]] inline bool is_chosen(int number) noexcept {
  reached.mark(number);
  return number == chosen;
}

[[gnu::always_inline]] constexpr bool on(int number) noexcept {
  return !std::is_constant_evaluated() && is_chosen(number);
}

}  // namespace heddle_mutant
