// The adapter, around queues that refuse or throw when it has already taken the element.
#include <bit>
#include <deque>
#include <vector>

#include <heddle/queue_adapter.hpp>

#include "verify/tests/contract/parts/elements.hpp"

namespace heddle::contract {
namespace {

enum class mishap { none, refusal, exception };
mishap next_mishap = mishap::none;

template <class T>
struct three_pointers {
  static_assert(std::is_pointer_v<T>);

  bool push(const T& value) {
    const mishap now = std::exchange(next_mishap, mishap::none);
    if (now == mishap::exception) fail();
    if (now == mishap::refusal || values.size() == 3) return false;
    values.push_back(value);
    return true;
  }

  bool pop(T& value) {
    if (values.empty()) return false;
    value = values.front();
    values.pop_front();
    return true;
  }

  std::deque<T> values;
};

template <class T>
struct sized_stack {
  explicit sized_stack(std::size_t size) : slots(size) { EXPECT_TRUE(std::has_single_bit(size)); }

  bool try_push(T value) {
    if (values.size() + 1 == slots) return false;
    values.push_back(value);
    return true;
  }

  std::optional<T> try_pop() {
    if (values.empty()) return std::nullopt;
    const T newest = values.back();
    values.pop_back();
    return newest;
  }

  std::size_t slots;
  std::vector<T> values;
};

using awkward = element<1, 256, true>;
using adapted = queue_adapter<three_pointers, awkward>;
static_assert(queue_backend<adapted> && adapted::preallocates);

TEST(adapted_queue, refuses_a_capacity_above_the_size_that_is_built_in) {
  expect_mention(message_of([] { adapted(4); }), "holds only 3");
  EXPECT_THROWS(adapted{unbounded}, "invalid_argument");
  EXPECT_FALSE(adapted(3).try_pop());
}

TEST(adapted_queue, holds_exactly_its_capacity_in_a_queue_that_keeps_a_slot_free) {
  for (const std::size_t capacity : {1, 3, 4}) {
    queue_adapter<sized_stack, int> queue(capacity);
    while (queue.try_push(0)) {
    }
    EXPECT_EQ(queue.size(), capacity);
    queue.close();
    EXPECT_TRUE(queue.try_pop() == 0 && !queue.try_push(1));
    queue.reopen();
    EXPECT_TRUE(queue.try_push(1));
  }
}

TEST(adapted_queue, gives_back_the_element_and_the_place_of_a_push_that_fails) {
  {
    adapted queue(1);
    awkward value(7);
    // NOLINTBEGIN(bugprone-use-after-move): a push that fails must not move
    next_mishap = mishap::refusal;
    EXPECT_FALSE(queue.try_push(std::move(value)));
    next_mishap = mishap::exception;
    EXPECT_THROWS(queue.try_push(std::move(value)), "failure");
    EXPECT_TRUE(*value == 7 && queue.size() == 0);
    EXPECT_TRUE(queue.try_push(std::move(value)));
    // NOLINTEND(bugprone-use-after-move)
    EXPECT_FALSE(queue.try_push(awkward(8)));
    EXPECT_EQ(**queue.try_pop(), 7);
    EXPECT_TRUE(queue.try_push(awkward(9)));  // for the destructor
  }
  EXPECT_EQ(live_elements, 0);
}

}  // namespace
}  // namespace heddle::contract
