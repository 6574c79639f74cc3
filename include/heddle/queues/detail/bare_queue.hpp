// Calls a queue of pointers that has only a push and a pop, in whichever way it spells them.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <type_traits>
#include <utility>

#include <heddle/detail/base/requirements.hpp>

namespace heddle::detail {

template <class Queue, class Pointer>
class bare_queue {
  static constexpr bool tries_push = requires(Queue& queue) {
    { queue.try_push(Pointer()) } -> std::same_as<bool>;
  };
  static constexpr bool pushes_or_refuses = requires(Queue& queue) {
    { queue.push(Pointer()) } -> std::same_as<bool>;
  };
  static constexpr bool always_pushes = requires(Queue& queue) {
    { queue.push(Pointer()) } -> std::same_as<void>;
  };
  static constexpr bool tries_pop_into = requires(Queue& queue, Pointer item) {
    { queue.try_pop(item) } -> std::same_as<bool>;
  };
  static constexpr bool tries_pop = requires(Queue& queue) {
    { queue.try_pop() } -> std::same_as<std::optional<Pointer>>;
  };
  static constexpr bool pops_into = requires(Queue& queue, Pointer item) {
    { queue.pop(item) } -> std::same_as<bool>;
  };
  static constexpr bool pops = requires(Queue& queue) {
    { queue.pop() } -> std::same_as<std::optional<Pointer>>;
  };

 public:
  // Its push can fail.
  static constexpr bool bounded = tries_push || pushes_or_refuses;
  // It is told its size. An aggregate would take that for its first member.
  static constexpr bool sized =
      bounded && std::constructible_from<Queue, std::size_t> && !std::is_aggregate_v<Queue>;

  static_assert(bounded || always_pushes,
                "a bare queue needs: bool try_push(T), bool push(T) or void push(T)");
  static_assert(
      tries_pop_into || tries_pop || pops_into || pops,
      "a bare queue needs: bool try_pop(T&) or std::optional<T> try_pop(), or either as pop");
  static_assert(sized || std::is_default_constructible_v<Queue> || !(bounded || always_pushes),
                "a bare queue needs: a default constructor, or one from its size and a push that "
                "returns bool");

  // Many rings need a power of two, and many keep one slot free.
  static constexpr std::size_t slots_for(std::size_t capacity) {
    return sized ? std::bit_ceil(capacity + 1) : 0;
  }

  explicit bare_queue(std::size_t slots) : queue_(make(slots)) {}

  bool try_push(Pointer item) {
    if constexpr (tries_push) {
      return queue_.try_push(std::move(item));
    } else if constexpr (pushes_or_refuses) {
      return queue_.push(std::move(item));
    } else {
      if constexpr (always_pushes) queue_.push(std::move(item));
      return true;
    }
  }

  std::optional<Pointer> try_pop() {
    [[maybe_unused]] Pointer item = nullptr;
    if constexpr (tries_pop_into) {
      if (queue_.try_pop(item)) return item;
    } else if constexpr (tries_pop) {
      return queue_.try_pop();
    } else if constexpr (pops_into) {
      if (queue_.pop(item)) return item;
    } else if constexpr (pops) {
      return queue_.pop();
    }
    return std::nullopt;
  }

  // How many elements it takes, up to `most`. It must be empty and unshared, and is left empty.
  std::size_t room(std::size_t most) {
    std::size_t taken = 0;
    while (taken < most && try_push(reinterpret_cast<Pointer>(this))) ++taken;
    for (std::size_t left = taken; left > 0; --left) try_pop();
    return taken;
  }

 private:
  static Queue make([[maybe_unused]] std::size_t slots) {
    if constexpr (sized) {
      return Queue(slots);
    } else if constexpr (std::is_default_constructible_v<Queue>) {
      return Queue();
    } else {
      std::abort();  // only so that no error follows the assertion's
    }
  }

  Queue queue_;
};

}  // namespace heddle::detail
