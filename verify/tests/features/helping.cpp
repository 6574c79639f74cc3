// A worker that waits helps with what it waits for, however deep, and with nothing else.
#include <pthread.h>

#include <set>

#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

CONTRACT_SUITE(waiting_worker);

using call = std::function<void()>;

// Offers `other` to the pool, calls `own`, and waits for `other`.
using split = void (*)(any_executor& pool, const call& own, const call& other);

void by_fork(any_executor& pool, const call& own, const call& other) {
  parallel_invoke(pool, own, other);
}

void by_group(any_executor& pool, const call& own, const call& other) {
  task_group group(pool);
  group.run(other);
  own();
  group.wait();
}

// The second worker takes `other`, and never gets to what that offers.
TEST_P(waiting_worker, runs_the_descendants_of_what_another_took) {
  auto pool = make({.core_workers = 2});
  for (const split outer : {by_fork, by_group}) {
    for (const split inner : {by_fork, by_group}) {
      meeting taken(2);
      meeting helped(2);
      const auto other = [&] {
        taken();
        inner(pool, std::ref(helped), std::ref(helped));
      };
      on_worker(pool, [&] { outer(pool, std::ref(taken), other); });
    }
  }
}

// The caller takes the inner fork, and the worker never gets to the member.
TEST_P(waiting_worker, has_its_member_run_and_counted_by_a_caller_that_took_its_fork) {
  auto pool = make();
  meeting taken(2);
  meeting helped(2);
  by_fork(pool, std::ref(taken), [&] {
    taken();
    task_group group(pool);
    group.run(std::ref(helped));
    by_fork(pool, std::ref(helped), [&] { group.wait(); });
  });
  pool.wait_idle();
  expect_counts(pool.stats(), "completed 1");
}

TEST_P(waiting_worker, wakes_for_a_group_on_the_heap_that_a_descendant_waits_for) {
  auto pool = make({.core_workers = 2});
  for (const split outer : {by_fork, by_group}) {
    meeting taken(2);
    meeting helped(2);
    std::atomic<pid_t> waiter{0};
    const auto own = [&] {
      taken();
      waiter = gettid();
    };
    const auto other = [&] {
      taken();
      await([&] { return waiter != 0 && is_asleep(waiter); });
      const auto group = std::make_unique<task_group>(pool);
      for (int count = 0; count < 2; ++count) group->run(std::ref(helped));
      group->wait();
    };
    on_worker(pool, [&] { outer(pool, own, other); });
  }
}

TEST_P(waiting_worker, runs_neither_a_queued_task_nor_what_a_stranger_offers) {
  for (const split outer : {by_fork, by_group}) {
    for (const split stranger : {by_fork, by_group}) {
      auto pool = make({.core_workers = 3});
      const gate held;
      meeting all_busy(3);
      std::atomic<pid_t> waiter{0};
      pool.execute([&] {
        all_busy();
        pool.execute(work.task());
        stranger(pool, held.hold(), work.task());
      });
      pool.execute([&] {
        const auto own = [&] {
          all_busy();
          held.await_arrivals(2);
          waiter = gettid();
        };
        outer(pool, own, [&] {
          all_busy();
          held.hold()();
        });
      });
      await([&] { return waiter != 0 && is_asleep(waiter); });
      EXPECT_EQ(work.runs, 0);
      held.open();
      pool.wait_idle();
      EXPECT_EQ(work.runs.exchange(0), 2);
    }
  }
}

TEST_P(waiting_worker, does_not_run_what_it_offered_further_out) {
  auto pool = make();
  for (const split outer : {by_fork, by_group}) {
    for (const split inner : {by_fork, by_group}) {
      std::string order;
      const auto note = [&](char letter) { return [&order, letter] { order += letter; }; };
      const auto own = [&] {
        inner(pool, note('a'), note('b'));
        order += 'c';
      };
      on_worker(pool, [&] { outer(pool, own, note('d')); });
      EXPECT_EQ(order, "abcd");
    }
  }
}

// No leaf ends before every worker is in one.
TEST_P(waiting_worker, leaves_no_worker_out_of_a_tree) {
  auto pool = make({.core_workers = 8});
  for (const split how : {by_fork, by_group}) {
    meeting all(8);
    const std::function<void(int)> tree = [&](int depth) {
      const auto half = [&] { tree(depth - 1); };
      depth == 0 ? all() : how(pool, half, half);
    };
    on_worker(pool, [&] { tree(3); });
  }
}

void end_thread() { pthread_exit(nullptr); }

TEST_P(waiting_worker, inside_a_handler_outlives_a_task_that_ends_its_thread) {
  auto pool = make();
  const auto in_handler = [](const call& inner) {
    try {
      fail();
    } catch (const std::exception&) {
      inner();
      throw;
    }
  };
  const auto wait_in_every_way = [&] {
    EXPECT_THROWS(pool.submit(end_thread).get(), "thread_exit_error");
    EXPECT_THROWS(pool.submit([] {}).then(end_thread).get(), "thread_exit_error");
    EXPECT_THROWS(by_group(pool, [] {}, end_thread), "thread_exit_error");
    EXPECT_THROWS(by_fork(pool, end_thread, [] {}), "thread_exit_error");
    EXPECT_THROWS(by_fork(pool, [] { throw; }, [] {}), "failure");
  };
  on_worker(pool, [&] {
    EXPECT_THROWS(in_handler([&] { EXPECT_THROWS(in_handler(wait_in_every_way), "failure"); }),
                  "failure");
  });
  EXPECT_OUTCOME(pool.submit(answer), "42");
}

[[gnu::noinline]] void call_below(std::size_t bytes, const call& inner) {
  auto* const ballast = static_cast<volatile char*>(__builtin_alloca(bytes + 1));
  ballast[0] = 0;
  inner();
  ballast[0] = 1;
}

// At one of these depths the group has room, and its members a few frames down would have none.
TEST_P(waiting_worker, takes_at_most_one_stand_in_for_a_group_at_any_depth) {
  std::atomic<int> threads{0};
  auto pool = make({.thread_factory = factory_with([&](int) { ++threads; })});
  std::set<int> stand_ins;
  const auto wait_for_three = [&](task_group& group) {
    const int before = threads;
    for (int count = 0; count < 3; ++count) group.run(work.task());
    group.wait();
    stand_ins.insert(threads - before);
  };
  const call wait_for_both_kinds = [&] {
    task_group local(pool);
    wait_for_three(local);
    wait_for_three(*std::make_unique<task_group>(pool));
  };
  on_worker(pool, [&] {
    std::size_t bytes = 0;
    while (threads == 1) call_below(bytes += 1024, wait_for_both_kinds);
    for (std::size_t step = 0; step < 2048; step += 16) {
      call_below(bytes - 1024 + step, wait_for_both_kinds);
    }
  });
  EXPECT_EQ(stand_ins, (std::set{0, 1}));
}

}  // namespace
}  // namespace heddle::contract
