// A task is moved in pairs of words, and so is written in them. A read that spans several recent
// writes waits until they have reached the cache, which takes as long as the rest of a submission.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace heddle::detail {

using machine_word = std::uint64_t;

// A word may be all padding.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

// Reads whole words, and pads an odd one with zeros.
template <std::size_t Size>
void copy_in_pairs(std::byte* to, const void* from) noexcept {
  const auto word_at = [from](std::size_t offset) {
    machine_word value = 0;
    if (offset < Size)
      std::memcpy(&value, static_cast<const std::byte*>(from) + offset, sizeof(machine_word));
#ifndef __clang__
    asm("" : "+r"(value));  // or g++ joins the reads again
#endif
    return value;
  };
#pragma GCC unroll 3
  for (std::size_t offset = 0; offset < Size; offset += 2 * sizeof(machine_word)) {
    using word_pair [[gnu::vector_size(2 * sizeof(machine_word))]] = machine_word;
    const word_pair pair{word_at(offset), word_at(offset + sizeof(machine_word))};
    std::memcpy(to + offset, &pair, sizeof(pair));
  }
}

#pragma GCC diagnostic pop

}  // namespace heddle::detail
