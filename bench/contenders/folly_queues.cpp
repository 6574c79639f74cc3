// folly's bounded and unbounded queues for many producers and consumers.

#if __has_include(<folly/MPMCQueue.h>)  // The linter reads this file with or without it.

#include <folly/MPMCQueue.h>
#include <folly/concurrency/UnboundedQueue.h>

#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {
namespace {

template <class T>
struct folly_bounded : folly::MPMCQueue<T> {
  using folly::MPMCQueue<T>::MPMCQueue;

  // There is always room, and this takes its ticket by fetch-and-add where `write` has to retry.
  bool try_push(const T& item) {
    this->blockingWrite(item);
    return true;
  }
  bool try_pop(T& item) { return this->read(item); }
};

template <class T>
struct folly_unbounded : folly::UMPMCQueue<T, /*MayBlock=*/false> {
  explicit folly_unbounded(std::size_t) {}

  bool try_push(const T& item) {
    this->enqueue(item);
    return true;
  }
  bool try_pop(T& item) { return this->try_dequeue(item); }
};

const bool folly_bounded_entered = enter_queue_peer<folly_bounded>("folly-mpmc");
const bool folly_unbounded_entered = enter_queue_peer<folly_unbounded>("folly-unbounded");

}  // namespace
}  // namespace heddle::bench

#endif
