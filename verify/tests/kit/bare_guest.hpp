// Any bare queue, so that its checks are compiled once.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "verify/tests/races/parcels.hpp"
#include "verify/tools/kit/user_queue.hpp"

namespace heddle::verify {

struct bare_guest {
  // A queue of a fixed size counts as no larger than this.
  static constexpr std::size_t most_room = 1 << 16;

  std::string_view name;
  queue_claims claims;
  std::unique_ptr<parcel_queue> (*make)(std::size_t capacity);
  // What it holds whatever capacity it is given; nothing if it goes by that.
  std::optional<std::size_t> (*room)();
};

template <class Queue>
bare_guest bare_guest_of(std::string_view name, const queue_claims& claims) {
  struct erased final : parcel_queue {
    explicit erased(std::size_t capacity) : queue(Queue::slots_for(capacity)) {}
    bool try_push(int* parcel) override { return queue.try_push(parcel); }
    std::optional<int*> try_pop() override { return queue.try_pop(); }

    Queue queue;
  };
  return {name, claims,
          [](std::size_t capacity) { return std::unique_ptr<parcel_queue>(new erased(capacity)); },
          []() -> std::optional<std::size_t> {
            if (Queue::sized) return std::nullopt;
            if (!Queue::bounded) return unbounded;
            return std::make_unique<erased>(0)->queue.room(bare_guest::most_room);
          }};
}

}  // namespace heddle::verify
