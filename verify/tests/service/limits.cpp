#include <numeric>
#include <optional>

#include <heddle/limiter.hpp>
#include <heddle/task_group.hpp>
#include <heddle/when.hpp>

#include "verify/tests/contract/allocation/heap.hpp"
#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

CONTRACT_SUITE(limits);

future<limiter::permit> take_permit(limiter slots) { co_return co_await slots.acquire(); }

future<int> answer_on(strand serial) {
  co_await serial.schedule();
  co_return answer();
}

TEST_P(limits, a_strand_keeps_each_submitters_order_with_no_lock) {
  constexpr int each = 3'000;
  auto pool = make({.core_workers = 3});
  std::vector<int> seen[2];
  int total = 0;
  {
    const strand serial(pool);
    const auto submit_all = [&](std::vector<int>& own) {
      for (int number = 0; number < each; ++number) {
        const auto record = [&, number] { own.push_back(number), ++total; };
        if (number % 3 == 0) {
          serial.submit(record);
        } else {
          serial.execute(record);
        }
      }
    };
    const std::jthread other(submit_all, std::ref(seen[0]));
    submit_all(seen[1]);
  }
  pool.wait_idle();
  std::vector<int> expected(each);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_TRUE(seen[0] == expected && seen[1] == expected && total == 2 * each);
  expect_counts(pool.stats(), "completed 6000");
}

TEST_P(limits, what_a_strands_task_submits_comes_after_those_that_wait) {
  auto pool = make_held();
  const strand serial(pool);
  std::string order;
  for (const char letter : {'a', 'b', 'c'}) {
    serial.execute([&, letter] {
      order += letter;
      serial.execute([&, letter] { order += static_cast<char>(letter + 3); });
    });
  }
  pool.drain();
  EXPECT_EQ(order, "abcdef");
}

TEST_P(limits, a_limiter_runs_exactly_its_count_and_leaves_the_other_workers_free) {
  auto pool = make({.core_workers = 3});
  const limiter two(pool, 2);
  gate busy;
  for (int count = 0; count < 2; ++count) two.execute(busy.hold());
  for (int count = 0; count < 20; ++count) two.execute(work.task());
  busy.await_arrivals(2);
  EXPECT_OUTCOME(pool.submit(answer), "42");
  EXPECT_EQ(work.runs, 0);
  busy.open();
  pool.wait_idle();
  expect_counts(pool.stats(), "completed 23");
}

TEST_P(limits, refuse_bad_arguments) {
  auto pool = make();
  EXPECT_THROWS(limiter(pool, 0), "invalid_argument");
  EXPECT_THROWS(limiter(pool, -1), "invalid_argument");
  EXPECT_THROWS(strand(pool).execute(std::function<void()>()), "invalid_argument");
  EXPECT_THROWS(strand(pool).submit(task()), "invalid_argument");
}

TEST_P(limits, each_task_has_its_own_hooks_and_its_own_failure) {
  std::string log;
  auto pool = make_held({.before_task = [&] { log += '('; },
                         .after_task = [&](const auto& error) { log += error ? "!)" : ")"; },
                         .on_error = [&](const auto& error) { log += name_of(error); }});
  const strand serial(pool);
  serial.execute(fail);
  auto failed = serial.submit(fail);
  auto fine = serial.submit(answer);
  pool.drain();
  EXPECT_OUTCOME(std::move(failed), "failure");
  EXPECT_OUTCOME(std::move(fine), "42");
  EXPECT_EQ(log, "()(!)failure(!)()");
}

TEST_P(limits, a_lone_worker_that_waits_runs_the_tasks_ahead_and_none_behind) {
  auto pool = make();
  on_worker(pool, [&] {
    const strand serial(pool);
    const auto queue_three = [&] {
      serial.execute(work.task());
      auto awaited = serial.submit(work.task());
      serial.execute(work.task());
      return awaited;
    };
    EXPECT_EQ(queue_three().get(), 2);
    EXPECT_EQ(work.runs, 2);
    EXPECT_EQ(queue_three().then(add_one).get(), 6);
    EXPECT_EQ(work.runs, 5);
    when_all(queue_three(), pool.submit(answer)).wait();
    EXPECT_EQ(work.runs, 8);
    EXPECT_OUTCOME(answer_on(serial), "42");
    task_group group(pool);
    group.run([&] { return answer_on(serial); });
    group.wait();
  });
}

TEST_P(limits, a_lone_worker_that_waits_resumes_the_holder_of_the_permit) {
  auto pool = make();
  const auto hold = [&](const limiter& slots, bool takes_another) -> future<int> {
    const limiter::permit first = co_await slots.acquire();
    co_await pool.schedule();
    limiter::permit second;
    if (takes_another) second = co_await slots.acquire();
    co_return answer();
  };
  on_worker(pool, [&] {
    const limiter one(pool, 1);
    auto holder = hold(one, false);
    EXPECT_OUTCOME(one.submit(answer), "42");
    EXPECT_TRUE(holder.ready());

    // The first holder comes to depend on the line that depends on it.
    const limiter two(pool, 2);
    auto greedy = hold(two, true);
    auto modest = hold(two, false);
    EXPECT_OUTCOME(std::move(greedy), "42");
  });
}

future<int> answer_with(any_executor pool, limiter::permit /*place*/) {
  co_await pool.schedule();
  co_return answer();
}

TEST_P(limits, a_lone_worker_that_waits_resumes_the_coroutine_that_was_passed_the_permit) {
  auto pool = make();
  const limiter one(pool, 1);
  const auto give_back = [&](limiter::permit place) -> future<limiter::permit> {
    co_await pool.schedule();
    co_return std::move(place);
  };
  on_worker(pool, [&] {
    auto holder = answer_with(pool, take_permit(one).get());
    EXPECT_OUTCOME(one.submit(answer), "42");
    EXPECT_TRUE(holder.ready());
    give_back(take_permit(one).get());
    EXPECT_OUTCOME(one.submit(answer), "42");
    EXPECT_OUTCOME(answer_with(pool, {}), "42");
  });
}

TEST_P(limits, a_task_that_waits_for_its_own_strand_gets_an_error) {
  auto pool = make({.core_workers = 2});
  const strand serial(pool);
  const auto wait_in_every_way = [&] {
    serial.execute(work.task());
    EXPECT_OUTCOME(serial.submit(work.task()), "logic_error");
    EXPECT_OUTCOME(serial.submit(work.task()).then(add_one), "logic_error");
    EXPECT_OUTCOME(answer_on(serial), "logic_error");
    task_group group(pool);
    group.add(serial.submit(work.task()));
    EXPECT_THROWS(group.wait(), "logic_error");
    EXPECT_OUTCOME(serial.submit(work.task()).within(pool, 100us),
                   cancelled(cancel_reason::timed_out));
    return serial.submit(work.task());
  };
  EXPECT_OUTCOME(serial.submit(wait_in_every_way).get(), "2");
}

TEST_P(limits, a_task_may_wait_for_its_own_limiter_while_a_permit_is_left) {
  auto pool = make();
  const limiter two(pool, 2);
  const strand other(pool);
  const auto inner = [&] {
    EXPECT_OUTCOME(two.submit(answer), "logic_error");
    return other.submit(answer).get();
  };
  EXPECT_OUTCOME(two.submit([&] { return two.submit(inner).get(); }), "42");
}

TEST_P(limits, what_follows_a_task_is_outside_the_strand) {
  auto pool = make_held();
  const strand serial(pool);
  const auto wait_for_strand = [&](int) { return serial.submit(answer).get(); };
  auto after_task = serial.submit(answer).then(wait_for_strand);
  auto after_coroutine = answer_on(serial).then(wait_for_strand);
  pool.drain();
  EXPECT_OUTCOME(std::move(after_task), "42");
  EXPECT_OUTCOME(std::move(after_coroutine), "42");
}

TEST_P(limits, a_permit_lasts_until_it_is_released_and_takes_no_thread) {
  auto pool = make();
  const limiter one(pool, 1);
  limiter::permit held = take_permit(one).get();
  auto first = one.submit(work.task());
  auto second = take_permit(one);
  auto third = one.submit(work.task());
  pool.wait_idle();
  EXPECT_TRUE(held && !first.ready());
  held.release();
  held = second.get();
  pool.wait_idle();
  EXPECT_TRUE(first.ready() && !third.ready());
  held = {};
  EXPECT_OUTCOME(std::move(third), "2");

  take_permit(one);  // nobody takes this one from its future
  EXPECT_OUTCOME(one.submit(answer), "42");
}

TEST_P(limits, a_free_permit_needs_no_worker) {
  auto pool = make_held();
  const limiter two(pool, 2);
  const future<limiter::permit> permits[] = {take_permit(two), take_permit(two), take_permit(two)};
  EXPECT_TRUE(permits[0].ready() && permits[1].ready() && !permits[2].ready());
}

TEST_P(limits, cancelling_one_leaves_the_others) {
  auto pool = make_held();
  const strand serial(pool);
  auto in_turn = serial.submit(work.task());
  auto in_line = serial.submit(work.task());
  auto coroutine = answer_on(serial);
  auto running = serial.submit(stoppable{&started});
  auto last = serial.submit(answer);
  EXPECT_TRUE(in_line.cancel() && in_turn.cancel());
  coroutine.cancel();
  EXPECT_EQ(work.alive, 0);
  EXPECT_OUTCOME(std::move(coroutine), cancelled(cancel_reason::cancelled));
  pool.busy.open();
  await([&] { return started == 1; });
  EXPECT_FALSE(running.cancel());
  EXPECT_OUTCOME(std::move(last), "42");
  pool.wait_idle();
  expect_counts(pool.stats(), "completed 3, cancelled 3");
}

TEST_P(limits, cancelled_tasks_leave_no_memory_in_a_line_that_stands_still) {
  auto pool = make_held();
  const strand serial(pool);
  for (int count = 0; count < 40; ++count) serial.execute(work.task());
  const std::int64_t before = heap::live_bytes;
  for (int count = 0; count < 20'000; ++count) serial.submit(answer).cancel();
  EXPECT_LT(heap::live_bytes - before, 200'000);
  serial.execute(work.task());
  pool.drain();
  EXPECT_EQ(work.runs, 41);
}

TEST_P(limits, a_busy_strand_lets_the_pools_other_tasks_run) {
  auto pool = make();
  const strand serial(pool);
  std::atomic<bool> is_over{false};
  const std::function<void()> again = [&] {
    ++started;
    if (!is_over) serial.execute(again);
  };
  serial.execute(again);
  await([&] { return started > 0; });
  pool.execute([&] { is_over = true; });
  pool.wait_idle();
}

TEST_P(limits, no_policy_of_a_full_pool_touches_their_tasks) {
  for (const rejection rule : every_rule) {
    for (const int capacity : {0, 1}) {
      auto pool = make_held({.queue_capacity = capacity, .on_full = rule});
      auto first = strand(pool).submit(answer);
      auto second = strand(pool).submit(answer);
      if (rule == rejection::discard_oldest && capacity != 0) pool.execute([] {});
      EXPECT_FALSE(first.ready() || second.ready());
      pool.drain();
      EXPECT_EQ(first.get() + second.get(), 84);
    }
  }
}

TEST_P(limits, shutdown_finishes_the_line_and_refuses_more) {
  auto pool = make_held();
  const limiter one(pool, 1);
  for (int count = 0; count < 1'000; ++count) one.execute(work.task());
  one.submit(answer).then([](int) {});
  one.execute(work.task());
  pool.shutdown();
  EXPECT_THROWS(one.execute(work.task()), rejected(reject_reason::shut_down));
  EXPECT_THROWS(take_permit(one).get(), rejected(reject_reason::shut_down));
  pool.busy.open();
  pool.await_termination();
  EXPECT_EQ(work.runs, 1'001);
}

TEST_P(limits, shutdown_now_cancels_the_line_of_a_queued_or_running_strand) {
  error_log errors;
  auto pool = make({.on_error = errors.hook()});
  const strand running(pool);
  const strand queued(pool);
  running.execute(stoppable{&started});
  await([&] { return started == 1; });
  future<int> unrun[] = {running.submit(work.task()), queued.submit(work.task()),
                         answer_on(queued)};
  queued.execute(work.task());
  queued.execute(work.task());
  EXPECT_TRUE(pool.shutdown_now().empty());
  pool.await_termination();
  for (auto& each : unrun) EXPECT_OUTCOME(std::move(each), cancelled(cancel_reason::handed_back));
  expect_counts(pool.stats(), "completed 1, handed_back 5");
  EXPECT_EQ(errors.take(), cancelled(cancel_reason::handed_back) + " ");
}

TEST_P(limits, outlive_their_pool_and_fail_what_it_cannot_run) {
  std::optional<any_executor> pool = make();
  const limiter one(*pool, 1);
  limiter::permit held = take_permit(one).get();
  auto late = one.submit(work.task());
  pool.reset();
  held.release();
  EXPECT_OUTCOME(std::move(late), rejected(reject_reason::shut_down));
  EXPECT_THROWS(one.submit(answer), rejected(reject_reason::shut_down));
}

TEST_P(limits, a_strand_works_again_after_threads_ran_out) {
  auto pool = make({.thread_factory = factory_with([](int start) {
                      if (start == 1) fail();
                    })});
  const strand serial(pool);
  EXPECT_THROWS(serial.execute(work.task()), rejected(reject_reason::no_thread));
  EXPECT_OUTCOME(serial.submit(work.task()), "1");
}

TEST_P(limits, each_task_has_one_fate_whichever_allocation_fails) {
  for (int failing = 1; failing < 40; ++failing) {
    std::atomic<int> errors{0};
    auto pool = make({.on_error = [&](const auto&) { ++errors; }});
    const strand serial(pool);
    const int runs_before = work.runs;
    int accepted = 0;
    heap::last_failure = heap::first_failure = heap::allocations + failing;
    for (int count = 0; count < 40; ++count) {
      try {
        serial.execute(work.task());
        ++accepted;
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it was not accepted
      }
    }
    heap::first_failure = INT64_MAX;
    pool.wait_idle();
    EXPECT_EQ(work.runs - runs_before + errors, accepted);
    EXPECT_OUTCOME(serial.submit(answer), "42");
  }
}

}  // namespace
}  // namespace heddle::contract
