// The lock-free backends that allocate give their memory back, whatever a thread is stalled in.
#include <functional>

#include "verify/tests/contract/allocation/heap.hpp"
#include "verify/tests/contract/support/fixture.hpp"

namespace heddle::contract {
namespace {

// Its first move after `on_move` is set makes that call.
struct hooked {
  explicit hooked(std::function<void()>* call = nullptr) : on_move(call) {}
  hooked(hooked&& other) noexcept : on_move(other.on_move) {
    if (on_move != nullptr && *on_move) std::exchange(*on_move, nullptr)();
  }

  std::function<void()>* on_move;
};

template <class Queue>
class reclamation : public testing::Test {
 protected:
  static constexpr int burst = sanitized ? 20'000 : 200'000;
  static constexpr std::int64_t a_few_nodes = 24 << 10;

  void expect_a_burst_to_leave_nothing() {
    const std::int64_t before = heap::live_bytes;
    for (int count = 0; count < burst; ++count) queue.try_push(hooked());
    EXPECT_GT(heap::live_bytes - before, burst * std::int64_t{sizeof(hooked)} - a_few_nodes);
    int popped = 0;
    for (typename Queue::consumer source(queue); source.try_pop();) ++popped;
    EXPECT_GE(popped, burst);
    EXPECT_LT(heap::live_bytes - before, a_few_nodes);
  }

  Queue queue;
};

using reclaiming_queues =
    testing::Types<linked_rings_queue<hooked>, michael_scott_queue<hooked>, sharded_queue<hooked>>;
TYPED_TEST_SUITE(reclamation, reclaiming_queues, );

TYPED_TEST(reclamation, goes_on_beside_a_stalled_push_or_pop) {
  for (const bool pops : {false, true}) {
    const gate stall;
    std::function<void()> on_move;
    if (pops) this->queue.try_push(hooked(&on_move));
    on_move = stall.hold();
    background stalled([&] {
      EXPECT_TRUE(pops ? this->queue.try_pop().has_value()
                       : this->queue.try_push(hooked(&on_move)));
    });
    stall.await_arrivals(1);
    this->expect_a_burst_to_leave_nothing();
    stall.open();
    stalled.join();
    EXPECT_EQ(this->queue.try_pop().has_value(), !pops);
  }
}

// Each level keeps its node protected, and together they need more records than a small machine
// has.
TYPED_TEST(reclamation, goes_on_inside_the_moves_of_elements) {
  constexpr int levels = 20;
  std::function<void()> on_move[levels];
  for (int level = 0; level < levels; ++level) this->queue.try_push(hooked(&on_move[level]));
  for (auto& each : on_move) each = [&] { EXPECT_TRUE(this->queue.try_pop()); };
  on_move[levels - 1] = [&] { this->expect_a_burst_to_leave_nothing(); };
  EXPECT_TRUE(this->queue.try_pop());
  EXPECT_TRUE(this->queue.empty());
}

TYPED_TEST(reclamation, leaves_nothing_of_a_queue_that_had_consumers) {
  const auto use_a_queue = [] {
    TypeParam brief;
    typename TypeParam::consumer first(brief);
    typename TypeParam::consumer second(brief);
    for (int count = 0; count < 2000; ++count) brief.try_push(hooked());
    EXPECT_TRUE(first.try_pop() && second.try_pop());
  };
  use_a_queue();
  const std::int64_t before = heap::live_bytes;
  use_a_queue();
  EXPECT_EQ(heap::live_bytes, before);
}

TEST(linked_rings, are_not_kept_by_a_consumer_that_has_found_the_queue_empty) {
  linked_rings_queue<int> queue;
  linked_rings_queue<int>::consumer idle(queue);
  queue.try_push(0);
  ASSERT_TRUE(idle.try_pop() && !idle.try_pop());
  const std::int64_t before = heap::live_bytes;
  for (int number = 0; number < 5000; ++number) queue.try_push(number);
  while (queue.try_pop()) {
  }
  EXPECT_EQ(heap::live_bytes, before);
}

TEST(linked_rings, go_round_without_allocating_while_pops_keep_up) {
  linked_rings_queue<int> queue;
  const std::int64_t before = heap::allocations;
  for (int number = 0; number < 20'000; ++number) {
    queue.try_push(number);
    if (number < 100) continue;
    ASSERT_EQ(queue.try_pop().value_or(-1), number - 100);
  }
  EXPECT_EQ(heap::allocations, before);
}

TEST(linked_rings, let_a_push_through_that_pops_overtake_every_time) {
  std::function<void()> on_move;
  linked_rings_queue<hooked> queue;
  std::size_t moves = 0;
  const std::function<void()> overtake = [&] {
    ++moves;
    EXPECT_FALSE(queue.try_pop());
    on_move = overtake;
  };
  on_move = overtake;
  EXPECT_TRUE(queue.try_push(hooked(&on_move)));
  on_move = nullptr;
  EXPECT_TRUE(queue.size() == 1 && queue.try_pop());
  EXPECT_LT(moves, 4 * detail::slots_in_segment<hooked>);
}

TEST(linked_rings, are_replaced_before_their_tickets_run_out) {
  verify::tiny_rings<int> queue;
  const std::int64_t before = heap::allocations;
  for (int number = 0; number < 5000; ++number) {
    ASSERT_TRUE(queue.try_push(int{number}));
    queue.close();
    ASSERT_TRUE(!queue.try_push(0) && queue.size() == 1);
    queue.reopen();
    ASSERT_EQ(queue.try_pop().value_or(-1), number);
  }
  EXPECT_EQ(heap::allocations - before, 2);
}

}  // namespace
}  // namespace heddle::contract
