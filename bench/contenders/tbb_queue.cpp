// oneTBB's concurrent_queue. Its bounded one adds waiting, which no load needs.

#include <oneapi/tbb/concurrent_queue.h>

#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {
namespace {

template <class T>
struct tbb_queue : tbb::concurrent_queue<T> {
  explicit tbb_queue(std::size_t) {}

  bool try_push(const T& item) {
    this->push(item);
    return true;
  }
};

const bool tbb_queue_entered = enter_queue_peer<tbb_queue>("tbb-queue");

}  // namespace
}  // namespace heddle::bench
