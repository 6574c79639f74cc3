// Generated histories of every queue, checked against the order that it declares.
#include <functional>

#include <gtest/gtest.h>

#include <heddle/queues/mutex_queue.hpp>
#include <heddle/queues/priority_queue.hpp>

#include "verify/properties/queue_trial.hpp"

namespace heddle::verify {
namespace {

complaint falsify_sequential(const queue_kind& kind) {
  return falsify({.cases = 2, .longest = 300}, std::bind_front(run_sequentially, kind));
}

complaint falsify_concurrent(const queue_kind& kind) {
  return falsify({.longest = 60, .shrinks = false}, std::bind_front(run_concurrently, kind));
}

TEST(queue_histories, sequential) {
  for (const queue_kind& kind : all_queues()) {
    if (const complaint found = falsify_sequential(kind))
      ADD_FAILURE() << kind.name << ": " << *found;
  }
}

TEST(queue_histories, concurrent) {
  for (const queue_kind& kind : all_queues()) {
    if (const complaint found = falsify_concurrent(kind))
      ADD_FAILURE() << kind.name << ": " << *found;
  }
}

queue_kind planted(const std::function<void(erased_queue&, std::size_t capacity)>& spoil) {
  return {"planted", queue_order::fifo, false, [spoil](std::size_t capacity) {
            erased_queue queue = make_erased<mutex_queue<element>>(capacity);
            spoil(queue, capacity);
            return queue;
          }};
}

TEST(queue_histories, find_a_wrong_bound_order_or_close) {
  EXPECT_TRUE(falsify_sequential(planted([](erased_queue& queue, std::size_t capacity) {
    queue = make_erased<mutex_queue<element>>(capacity == 5 ? 6 : capacity);
  })));
  EXPECT_TRUE(falsify_sequential(planted([](erased_queue& queue, std::size_t capacity) {
    queue = make_erased<priority_queue<element>>(capacity);
  })));
  EXPECT_TRUE(falsify_sequential(planted([](erased_queue& queue, std::size_t) {
    queue.set_open = [owner = queue.set_open](bool) {};
  })));
}

TEST(queue_histories, find_a_bound_that_holds_only_without_overlap) {
  const queue_kind racy = planted([](erased_queue& queue, std::size_t capacity) {
    queue = make_erased<mutex_queue<element>>(unbounded);
    queue.push = [inner = queue, capacity](element& pushed) {
      return inner.size() < capacity && inner.push(pushed);
    };
  });
  EXPECT_FALSE(falsify_sequential(racy));
  EXPECT_TRUE(falsify_concurrent(racy));
}

}  // namespace
}  // namespace heddle::verify
