// A task whose callable is at most two words, on its way to a queue's slot in registers.
//
// A task that is built field by field and then copied whole makes the processor wait until those
// fields have reached its cache, for as long as the rest of a submission takes. This one is written
// once, in the very pieces that a move of the task reads.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

#include <heddle/task.hpp>

namespace heddle {
namespace detail {

// It owns the callable but cannot destroy it: exactly one task must be built from it.
class small_task {
 public:
  using word = std::uint64_t;

  template <class F>
  static constexpr bool holds = moves_as_bytes<F> && std::is_nothrow_move_constructible_v<F> && sizeof(F) <= 2 * sizeof(word);

  template <class F>
  static small_task of(F callable, priority urgency) noexcept {
    word words[2]{};
    union abandoned {
      ~abandoned() {}
      F value;
    } moved{std::move(callable)};
    if constexpr (!std::is_empty_v<F>) {
      std::memcpy(words, static_cast<const void*>(std::addressof(moved.value)), sizeof(F));
    }
    return {&task::handler<F>::table, words[0], words[1], urgency};
  }

  const task_operations* operations;
  word low;
  word high;
  priority urgency;
};

}  // namespace detail

inline task::task(const detail::small_task& parts) noexcept : operations_(parts.operations) {
  using word = detail::small_task::word;
  using word_pair [[gnu::vector_size(2 * sizeof(word))]] = word;
  const word_pair callable{parts.low, parts.high};
  std::memcpy(storage_, &callable, sizeof(callable));
  // Whichever half of this word is the priority.
  const word last = static_cast<std::uint32_t>(parts.urgency) * word{0x1'0000'0001};
  std::memcpy(storage_ + sizeof(storage_) - sizeof(last), &last, sizeof(last));
}

}  // namespace heddle
