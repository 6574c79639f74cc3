// The backends as queues, without a pool.
#include <deque>

#include "verify/tests/contract/parts/elements.hpp"

namespace heddle::contract {

// A push of a gate holds the only place until that opens, and then throws.
template <class T>
struct failing_late : detail::two_lock_list<T> {
  using detail::two_lock_list<T>::two_lock_list;

  bool try_push(T&& stall) {
    if (stall == nullptr) return !is_held && detail::two_lock_list<T>::try_push(nullptr);
    is_held = true;
    stall->hold()();
    is_held = false;
    fail();
    return false;
  }

  std::size_t size() const { return detail::two_lock_list<T>::size() + (is_held ? 1 : 0); }

  std::atomic<bool> is_held{false};
};

namespace {

std::vector<queue_kind> queue_kinds() {
  std::vector<queue_kind> kinds = verify::guests<queue_kind>;
  verify::for_each_backend([&]<template <class> class Queue>(std::string_view name) {
    add_kinds_of<Queue>(name, kinds);
  });
  return kinds;
}

class standalone_queue : public testing::TestWithParam<queue_kind> {
 protected:
  static std::unique_ptr<number_queue> make(std::size_t size) { return GetParam().make(size); }
  static verify::backend_traits traits() { return verify::traits_of(GetParam().backend); }

  void TearDown() override { EXPECT_EQ(live_elements.exchange(0), 0); }

  static constexpr timeout forever = timeout::forever();
};
INSTANTIATE_TEST_SUITE_P(, standalone_queue, testing::ValuesIn(queue_kinds()),
                         testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(standalone_queue);  // by a guest of its own order

TEST_P(standalone_queue, holds_exactly_its_capacity_in_order_lap_after_lap) {
  for (const int capacity : {1, 2, 3, 7, 33, 257}) {
    const auto queue = make(capacity);
    for (int lap = 0, pushed = 0, popped = 0; lap < 5; ++lap) {
      while (pushed - popped <= capacity && queue->push(pushed)) ++pushed;
      ASSERT_EQ(pushed - popped, capacity);
      ASSERT_EQ(queue->size(), static_cast<std::size_t>(capacity));
      // Leaves some behind, so that the ends move apart from any boundary.
      while (pushed - popped > lap % capacity) ASSERT_EQ(queue->pop().value_or(-1), popped++);
    }
  }
}

TEST_P(standalone_queue, refuses_a_capacity_that_it_cannot_have) {
  EXPECT_THROWS(make(0), "invalid_argument");
  EXPECT_THROWS(make(capacity_limit + 1), "invalid_argument");
  EXPECT_THROWS(make(unbounded), traits().preallocates ? "invalid_argument" : "nothing");
}

TEST_P(standalone_queue, keeps_the_order_of_pushes_from_different_threads_if_it_declares_so) {
  if (!orders_all_arrivals(traits())) GTEST_SKIP() << "the backend declares a weaker order";
  const auto queue = make(10);
  for (int number = 0; number < 10; number += 2) {
    queue->push(number);
    background([&] { queue->push(number + 1); }).join();
  }
  for (int number = 0; number < 10; ++number) EXPECT_EQ(queue->pop().value_or(-1), number);
}

TEST_P(standalone_queue, times_out_but_never_early_and_polls_at_zero_or_less) {
  const auto queue = make(1);
  for (const timeout span : {timeout(-1h), timeout(0s), timeout(2ms)}) {
    const stopwatch popping;
    EXPECT_TRUE(!queue->pop(span) && popping.has_reached(span));
    EXPECT_TRUE(queue->push(1, span));
    const stopwatch pushing;
    EXPECT_TRUE(!queue->push(2, span) && pushing.has_reached(span));
    EXPECT_TRUE(queue->pop(span) == 1);
  }
}

TEST_P(standalone_queue, blocks_a_pop_until_a_push_and_a_push_until_a_pop) {
  for (const timeout span : {forever, timeout(1h)}) {
    const auto queue = make(1);
    background popper([&] { EXPECT_TRUE(queue->pop(span) == 1); });
    EXPECT_TRUE(popper.blocks() && queue->push(1));
    popper.join();
    queue->push(2);
    background pusher([&] { EXPECT_TRUE(queue->push(3, span)); });
    EXPECT_TRUE(pusher.blocks() && queue->pop() == 2);
    pusher.join();
    EXPECT_TRUE(queue->pop() == 3);
  }
}

TEST_P(standalone_queue, once_closed_refuses_pushes_and_gives_up_what_is_left) {
  const auto queue = make(3);
  queue->push(1);
  queue->close();
  queue->close();
  EXPECT_FALSE(queue->push(2) || queue->push(2, forever));
  EXPECT_TRUE(queue->pop(forever) == 1);
  EXPECT_FALSE(queue->pop() || queue->pop(forever));
}

TEST_P(standalone_queue, wakes_every_waiter_on_close) {
  for (const bool full : {false, true}) {
    const auto queue = make(1);
    if (full) queue->push(1);
    const auto wait = [&] {
      EXPECT_FALSE(full ? queue->push(2, forever) : queue->pop(forever).has_value());
    };
    const background first(wait);
    const background second(wait);
    EXPECT_TRUE(first.blocks() && second.blocks());
    queue->close();
  }
}

TEST_P(standalone_queue, delivers_each_element_once_and_in_its_producers_order) {
  constexpr int elements = 10 * race_rounds;
  for (const int capacity : {1, 5, 300}) {
    const auto queue = make(capacity);
    std::vector<std::atomic<int>> received(elements);
    const auto produce = [&](int first) {
      for (int number = first; number < elements; number += 2) queue->push(number, forever);
    };
    const auto consume = [&] {
      int latest[2] = {-1, -1};
      while (const auto number = queue->pop(forever)) {
        ASSERT_LT(std::exchange(latest[*number % 2], *number), *number);
        ++received.at(*number);
      }
    };
    {
      const background first(consume);
      const background second(consume);
      race([&] { produce(0); }, [&] { produce(1); });
      queue->close();
    }
    for (const auto& count : received) ASSERT_EQ(count, 1);
  }
}

TEST_P(standalone_queue, loses_no_push_that_races_close) {
  for (int round = 0; round < race_rounds / 4; ++round) {
    const auto queue = make(8);
    int pushed = 0;
    int popped = 0;
    race(
        [&] {
          while (queue->push(pushed, forever)) ++pushed;
        },
        [&] {
          while (queue->pop(forever)) {
            if (++popped > round) queue->close();
          }
        });
    ASSERT_EQ(popped, pushed);
  }
}

TEST(blocked_pushes, get_the_place_of_a_push_that_throws) {
  blocking_queue<failing_late, const gate*> queue(1);
  const gate stall;
  const background failing([&] { EXPECT_THROWS(queue.try_push(&stall), "failure"); });
  stall.await_arrivals(1);
  const background waiting([&] { EXPECT_TRUE(queue.push(nullptr)); });
  EXPECT_TRUE(waiting.blocks());
  stall.open();
}

TEST(queue_elements, are_copied_from_lvalues) {
  segmented_queue<std::string> queue(3);
  const std::string text(100, 'x');
  EXPECT_TRUE(queue.try_push(text) && queue.push(text) && queue.push_for(text, 1h));
  EXPECT_TRUE(queue.pop() == text && queue.size() == 2);
}

// Its move may throw, and it claims to be copyable but is not.
TEST(queue_elements, may_be_a_deque_of_move_only_values) {
  mutex_queue<std::deque<std::unique_ptr<int>>> queue(1);
  std::deque<std::unique_ptr<int>> values(2);
  EXPECT_TRUE(queue.try_push(std::deque<std::unique_ptr<int>>(1)));
  EXPECT_FALSE(queue.try_push(std::move(values)));
  EXPECT_EQ(values.size(), 2U);  // NOLINT(bugprone-use-after-move): the push failed
  EXPECT_EQ(queue.pop()->size(), 1U);
}

// Throws from its n-th move, of either kind.
struct fragile {
  explicit fragile(int& moves) : moves_left(&moves) {}
  // NOLINTBEGIN(performance-noexcept-move-constructor): throwing is its purpose
  fragile(fragile&& other) : moves_left(other.moves_left) { *this = std::move(other); }
  fragile& operator=(fragile&& /*other*/) {
    if (--*moves_left == 0) fail();
    return *this;
  }
  // NOLINTEND(performance-noexcept-move-constructor)

  int* moves_left;
};

TEST(queue_elements, whose_move_throws_are_kept_by_a_pop_and_leave_the_queue_usable) {
  for (int failing = 1; failing <= 4; ++failing) {
    mutex_queue<fragile> queue(1);
    int moves_left = failing;
    std::size_t held = 0;
    const auto fill_and_empty = [&] {
      held += queue.try_push(fragile(moves_left)) ? 1 : 0;
      EXPECT_FALSE(queue.try_push(fragile(moves_left)));
      EXPECT_TRUE(queue.try_pop());
      --held;
    };
    EXPECT_THROWS(fill_and_empty(), "failure");
    EXPECT_EQ(queue.size(), held);
    EXPECT_THROWS(fill_and_empty(), "nothing");
    EXPECT_EQ(queue.size() + held, 0U);
  }
}

}  // namespace
}  // namespace heddle::contract
