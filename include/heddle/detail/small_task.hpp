// A task whose callable is at most two words, on its way to a queue's slot in registers.
#pragma once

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
  template <class F>
  static constexpr bool holds = moves_as_bytes<F> && std::is_nothrow_move_constructible_v<F> &&
                                sizeof(F) <= 2 * sizeof(machine_word);

  template <class F>
  static small_task of(F callable, priority urgency) noexcept {
    machine_word words[2]{};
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
  machine_word low;
  machine_word high;
  priority urgency;
};

}  // namespace detail

inline task::task(const detail::small_task& parts) noexcept : operations_(parts.operations) {
  detail::put_pair(storage_, parts.low, parts.high);
  begin_with(parts.urgency);
}

}  // namespace heddle
