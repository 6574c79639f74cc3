// moodycamel's ConcurrentQueue by itself, with a token for each thread.

#include <new>

#if __has_include(<concurrentqueue/concurrentqueue.h>)
#include <concurrentqueue/concurrentqueue.h>
#else
#include <concurrentqueue/moodycamel/concurrentqueue.h>
#endif

#include "bench/workloads/queue_workloads.hpp"

namespace heddle::bench {
namespace {

template <class T>
struct token_queue : moodycamel::ConcurrentQueue<T> {
  using moodycamel::ConcurrentQueue<T>::ConcurrentQueue;

  struct producer {
    explicit producer(token_queue& target) : queue(target), token(target) {}

    bool try_push(const T& item) {
      if (!queue.enqueue(token, item)) throw std::bad_alloc();
      return true;
    }

    token_queue& queue;
    moodycamel::ProducerToken token;
  };

  struct consumer {
    explicit consumer(token_queue& source) : queue(source), token(source) {}

    bool try_pop(T& item) { return queue.try_dequeue(token, item); }

    token_queue& queue;
    moodycamel::ConsumerToken token;
  };
};

const bool moodycamel_entered = enter_queue_peer<token_queue>("moodycamel-raw");

}  // namespace
}  // namespace heddle::bench
