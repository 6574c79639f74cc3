// The history checker, on histories whose verdict is known.
#include "verify/tests/properties/history.hpp"

#include <gtest/gtest.h>

namespace heddle::verify {
namespace {

queue_event pushed(int value, std::uint64_t began, std::uint64_t ended, int urgency = 0) {
  return {queue_call::push, true, value, urgency, began, ended};
}

queue_event popped(int value, std::uint64_t began, std::uint64_t ended) {
  return {queue_call::pop, true, value, 0, began, ended};
}

queue_event failed(queue_call call, std::uint64_t began, std::uint64_t ended) {
  return {call, false, 0, 0, began, ended};
}

// The initials of the orders that allow the history: fifo, per producer, urgency, own.
std::string allowed_by(const queue_history& history, std::size_t capacity = unbounded,
                       const queue_terms& terms = {}) {
  std::string initials;
  for (int order = 0; order < 4; ++order) {
    if (is_consistent(history, static_cast<queue_order>(order), capacity, terms))
      initials += "fpuo"[order];
  }
  return initials;
}

TEST(history, tells_the_orders_apart) {
  const std::vector second_first{popped(2, 10, 11), popped(1, 12, 13)};
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1), pushed(2, 2, 3)}, second_first}), "o");
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1)}, {pushed(2, 2, 3)}, second_first}), "po");
  EXPECT_EQ(allowed_by({{pushed(1, 0, 2)}, {pushed(2, 1, 3)}, second_first}), "fpuo");
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1), pushed(2, 2, 3, 5)}, second_first}), "uo");
  EXPECT_EQ(allowed_by({{pushed(2, 0, 1), pushed(1, 2, 3, 5)}, second_first}), "fpo");
}

TEST(history, refuses_an_element_that_is_lost_doubled_or_early) {
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1), failed(queue_call::pop, 2, 3)}}), "");
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1), popped(1, 2, 4)}, {popped(1, 3, 5)}}), "");
  EXPECT_EQ(allowed_by({{popped(1, 0, 1)}, {pushed(1, 2, 3)}}), "");
}

TEST(history, excuses_full_and_empty_only_during_another_call) {
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1), failed(queue_call::pop, 2, 4)}, {pushed(2, 3, 5)}}),
            "fpuo");
  EXPECT_EQ(allowed_by({{failed(queue_call::push, 0, 2)}, {pushed(1, 1, 3)}}, 2), "fpuo");
  EXPECT_EQ(allowed_by({{failed(queue_call::push, 0, 1)}, {pushed(1, 2, 3)}}, 2), "");
}

TEST(history, holds_overlapping_pushes_to_the_bound_and_to_close) {
  EXPECT_EQ(allowed_by({{pushed(1, 0, 2)}, {pushed(2, 1, 3)}}, 1), "");
  const queue_event closed{.call = queue_call::close, .began = 1, .ended = 3};
  EXPECT_EQ(allowed_by({{closed}, {pushed(1, 2, 5)}}), "fpuo");
  EXPECT_EQ(allowed_by({{closed}, {pushed(1, 4, 5)}}), "");
}

TEST(history, under_other_terms_excuses_no_empty_pop_or_allows_more_than_the_capacity) {
  const queue_history missed{{pushed(1, 0, 1), failed(queue_call::pop, 2, 4)}, {pushed(2, 3, 5)}};
  EXPECT_EQ(allowed_by(missed, unbounded, {.exact_empty = true}), "");
  EXPECT_EQ(allowed_by({{pushed(1, 0, 1), pushed(2, 2, 3)}}, 1, {.exact_capacity = false}), "fpuo");
  EXPECT_EQ(allowed_by({{failed(queue_call::push, 0, 1)}}, 1, {.exact_capacity = false}), "");
}

TEST(history, holds_a_relaxed_queue_to_its_rank_error_and_its_delay) {
  const std::vector pushes{pushed(1, 0, 1), pushed(2, 2, 3), pushed(3, 4, 5)};
  const queue_history last_first{pushes, {popped(3, 6, 7), popped(1, 8, 9), popped(2, 10, 11)}};
  EXPECT_EQ(allowed_by(last_first, unbounded, {.rank_error = 2, .delay = 1}), "o");
  EXPECT_EQ(allowed_by(last_first, unbounded, {.rank_error = 1}), "");
  const queue_history first_last{pushes, {popped(2, 6, 7), popped(3, 8, 9), popped(1, 10, 11)}};
  EXPECT_EQ(allowed_by(first_last, unbounded, {.rank_error = 1, .delay = 2}), "o");
  EXPECT_EQ(allowed_by(first_last, unbounded, {.delay = 1}), "");
}

}  // namespace
}  // namespace heddle::verify
