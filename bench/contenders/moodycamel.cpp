// moodycamel's ConcurrentQueue by itself, with a token for each thread.

#include <new>
#include <optional>

#if __has_include(<concurrentqueue/concurrentqueue.h>)
#include <concurrentqueue/concurrentqueue.h>
#else
#include <concurrentqueue/moodycamel/concurrentqueue.h>
#endif

#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {
namespace {

struct token_queue : moodycamel::ConcurrentQueue<queue_item> {
  using ConcurrentQueue::ConcurrentQueue;

  struct producer {
    explicit producer(token_queue& target) : queue(target), token(target) {}

    void push(const queue_item& item) {
      if (!queue.enqueue(token, item)) throw std::bad_alloc();
    }

    token_queue& queue;
    moodycamel::ProducerToken token;
  };

  struct consumer {
    explicit consumer(token_queue& source) : queue(source), token(source) {}

    std::optional<queue_item> try_pop() {
      queue_item item;
      return queue.try_dequeue(token, item) ? std::optional(item) : std::nullopt;
    }

    token_queue& queue;
    moodycamel::ConsumerToken token;
  };
};

const bool moodycamel_entered = enter_queue<token_queue>("moodycamel-raw", role::peer);

}  // namespace
}  // namespace heddle::bench
