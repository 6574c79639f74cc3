// Generated histories of every queue, checked against the order that it declares.
#include <functional>

#include <gtest/gtest.h>

#include <heddle/queues/mutex_queue.hpp>
#include <heddle/queues/priority_queue.hpp>

#include "verify/tests/properties/queue_trial.hpp"
#include "verify/tests/test_names.hpp"

namespace heddle::verify {

void PrintTo(const queue_kind& kind, std::ostream* out) { *out << as_test_name(kind.name); }

namespace {

complaint falsify_sequential(const queue_kind& kind) {
  return falsify({.cases = 2, .longest = 300}, std::bind_front(run_sequentially, kind));
}

complaint falsify_concurrent(const queue_kind& kind) {
  return falsify({.longest = 60, .shrinks = false},
                 [&](const choices& input) { return run_concurrently(kind, input); });
}

class history_on_backend : public testing::TestWithParam<queue_kind> {};

TEST_P(history_on_backend, sequential) {
  if (const complaint found = falsify_sequential(GetParam())) FAIL() << *found;
}

TEST_P(history_on_backend, concurrent) {
  if (const complaint found = falsify_concurrent(GetParam())) FAIL() << *found;
}

INSTANTIATE_TEST_SUITE_P(every, history_on_backend, testing::ValuesIn(all_queues()),
                         testing::PrintToStringParamName());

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
