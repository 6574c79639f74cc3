// atomic_queue's rings: of atomic words, or with a state beside each larger item.

#if __has_include(<atomic_queue/atomic_queue.h>)  // The linter reads this file with or without it.

#include <atomic_queue/atomic_queue.h>

#include <concepts>
#include <type_traits>

#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {
namespace {

// Newer releases refuse even the name of a ring of words for another type.
template <class T>
struct ring_for : std::type_identity<atomic_queue::AtomicQueueB2<T>> {};
template <std::integral T>
struct ring_for<T> : std::type_identity<atomic_queue::AtomicQueueB<T>> {};

template <class T>
using atomic_ring = typename ring_for<T>::type;

template <class T>
struct roomy_atomic_ring : atomic_ring<T> {
  explicit roomy_atomic_ring(std::size_t capacity)
      : atomic_ring<T>(static_cast<unsigned>(capacity)) {}

  // There is always room, and `push` is quicker for not looking.
  bool try_push(const T& item) {
    this->push(item);
    return true;
  }
};

const bool atomic_queue_entered = enter_queue_peer<roomy_atomic_ring>("atomic-queue");

}  // namespace
}  // namespace heddle::bench

#endif
