// One way to call the queues that bare_queue.hpp describes.
#pragma once

#include <concepts>
#include <cstdint>

namespace heddle::bench {

template <class Queue>
struct item_of {
  using type = std::uint64_t;
};
template <class Queue>
  requires requires { typename Queue::value_type; }
struct item_of<Queue> {
  using type = typename Queue::value_type;
};

// What a thread pushes to, and what it pops from: its own handle, or else the queue.
template <class Queue>
struct producer_of {
  using type = Queue&;
};
template <class Queue>
  requires std::constructible_from<typename Queue::producer, Queue&>
struct producer_of<Queue> {
  using type = typename Queue::producer;
};

template <class Queue>
struct consumer_of {
  using type = Queue&;
};
template <class Queue>
  requires std::constructible_from<typename Queue::consumer, Queue&>
struct consumer_of<Queue> {
  using type = typename Queue::consumer;
};

// Pops an item, if there is one, and shows it to `use`.
template <class Item, class Consumer, class Use>
[[gnu::always_inline]] inline bool pop_into(Consumer& consumer, Use use) {
  if constexpr (requires { *consumer.try_pop(); }) {
    auto item = consumer.try_pop();
    if (!item) return false;
    use(*item);
  } else {
    Item item{};
    if (!consumer.try_pop(item)) return false;
    use(item);
  }
  return true;
}

}  // namespace heddle::bench
