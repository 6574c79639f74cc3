// Plain data, sent through a queue by threads that share nothing else. Under the explorer, an order
// that is too weak in the queue then shows as a data race.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <optional>

#include "verify/tests/races/together.hpp"

namespace heddle::verify {

class source {
 public:
  virtual ~source() = default;
  virtual std::optional<int*> try_pop() = 0;
};

class parcel_queue : public source {
 public:
  virtual bool try_push(int* parcel) = 0;
};

// An element points at one of these, which its producer and then its consumer write.
class parcels {
 public:
  int* send(std::size_t index) { return &++writes_.at(index); }
  static bool receive(std::optional<int*> parcel) { return parcel && ++**parcel != 0; }

  void offer(parcel_queue& queue, std::size_t first, std::size_t count) {
    for (std::size_t index = first; index < first + count; ++index) {
      if (!queue.try_push(send(index))) writes_.at(index) = 0;
    }
  }

  void expect_each_once(parcel_queue& queue) {
    while (receive(queue.try_pop())) {
    }
    for (const int writes : writes_) assert((writes == 0 || writes == 2) && "each leaves once");
  }

 private:
  std::array<int, 12> writes_{};
};

inline void take(source& from, int attempts) {
  while (attempts-- > 0) parcels::receive(from.try_pop());
}

// Slots and segments pass from thread to thread.
inline void crowd_into(parcel_queue& queue) {
  parcels sent;
  const auto play = [&](std::size_t first) {
    return [&, first] {
      for (std::size_t index = first; index < first + 4; index += 2) {
        sent.offer(queue, index, 2);
        take(queue, 2);
      }
    };
  };
  together(play(0), play(4), play(8));
  sent.expect_each_once(queue);
}

}  // namespace heddle::verify
