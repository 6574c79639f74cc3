#include <heddle/promise.hpp>
#include <heddle/shared_future.hpp>
#include <heddle/task_group.hpp>

#include "verify/tests/contract/allocation/heap.hpp"
#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

CONTRACT_SUITE(promises);
CONTRACT_SUITE(relays);
CONTRACT_SUITE(shared_futures);
CONTRACT_SUITE(awaited_groups);

std::string plain_cancel() { return cancelled(cancel_reason::cancelled); }
int minus_one(const std::exception_ptr& /*error*/) { return -1; }
future<int> abandoned() { return promise<int>().get_future(); }

TEST(promise, takes_the_first_outcome) {
  promise<int> valued;
  EXPECT_TRUE(valued.set_value(1));
  EXPECT_FALSE(valued.set_value(2));
  EXPECT_OUTCOME(valued.get_future(), "1");
  EXPECT_THROWS(valued.get_future(), "logic_error");

  promise<int> failed;
  EXPECT_THROWS(failed.set_exception(nullptr), "invalid_argument");
  EXPECT_TRUE(failed.set_exception(std::make_exception_ptr(std::runtime_error("failure"))));
  EXPECT_OUTCOME(failed.get_future(), "failure");
}

TEST(promise, holds_nothing_a_reference_or_a_move_only_value) {
  promise<void> nothing;
  nothing.set_value();
  EXPECT_THROWS(nothing.get_future().get(), "nothing");
  int target = 0;
  promise<int&> reference;
  reference.set_value(target);
  EXPECT_EQ(&reference.get_future().get(), &target);
  promise<std::unique_ptr<int>> owner;
  owner.set_value(std::make_unique<int>(7));
  EXPECT_EQ(*owner.get_future().get(), 7);
}

TEST(promise, cancels_its_future_when_dropped_and_hears_of_a_cancellation) {
  EXPECT_OUTCOME(abandoned(), cancelled(cancel_reason::discarded));

  promise<int> source;
  auto result = source.get_future().then(add_one);
  const std::stop_callback answer_late(source.get_stop_token(),
                                       [&] { EXPECT_FALSE(source.set_value(1)); });
  result.cancel();
  EXPECT_TRUE(source.get_stop_token().stop_requested());
  EXPECT_OUTCOME(std::move(result), plain_cancel());
}

TEST(promise, may_be_destroyed_by_its_continuation) {
  auto source = std::make_unique<promise<int>>();
  auto result = source->get_future().then([&](int value) {
    source.reset();
    return value;
  });
  source->set_value(3);
  EXPECT_OUTCOME(std::move(result), "3");
}

TEST_P(promises, have_one_outcome_when_set_and_cancelled_at_once) {
  auto pool = make();
  for (int round = 0; round < race_rounds; ++round) {
    promise<int> source;
    auto result = source.get_future();
    auto was_set = pool.submit([own = std::move(source)] { return own.set_value(42); });
    spin_for(round * 100ns);
    const bool was_cancelled = result.cancel();
    EXPECT_NE(was_set.get(), was_cancelled);
    EXPECT_OUTCOME(std::move(result), was_cancelled ? plain_cancel() : "42");
  }
}

TEST_P(relays, recover_turns_only_failures_into_values) {
  auto pool = make_held();
  auto unwanted = pool.submit(answer).recover(minus_one);
  EXPECT_TRUE(unwanted.cancel());
  EXPECT_OUTCOME(std::move(unwanted), plain_cancel());
  pool.drain();
  EXPECT_OUTCOME(pool.submit(answer).recover(minus_one), "42");
  EXPECT_OUTCOME(pool.submit(fail).recover(minus_one), "-1");
  EXPECT_OUTCOME(abandoned().recover(
                     [](const std::exception_ptr& error) -> int { std::rethrow_exception(error); }),
                 cancelled(cancel_reason::discarded));
  pool.submit([] { fail(); }).recover([](const std::exception_ptr&) {}).get();
}

TEST_P(relays, finally_runs_after_every_outcome) {
  auto pool = make_held({.on_error = [&](const std::exception_ptr&) { ++started; }});
  auto unwanted = pool.submit(answer).finally(work.task());
  unwanted.cancel();
  EXPECT_OUTCOME(std::move(unwanted), plain_cancel());
  pool.drain();
  EXPECT_OUTCOME(pool.submit(answer).finally(work.task()), "42");
  EXPECT_OUTCOME(pool.submit(fail).finally(work.task()), "failure");
  EXPECT_EQ(work.runs, 3);
  EXPECT_OUTCOME(pool.submit(fail).finally([] { throw std::bad_alloc(); }), "bad_alloc");
  pool.wait_idle();
  EXPECT_EQ(started, 1) << "the exception that was replaced goes to on_error";
}

TEST_P(relays, flatten_follows_the_inner_future) {
  auto pool = make();
  const auto nested = [&](int (*body)()) {
    return pool.submit([&pool, body] { return pool.submit(body); }).flatten();
  };
  EXPECT_OUTCOME(nested(answer), "42");
  EXPECT_OUTCOME(nested(fail), "failure");
  on_worker(pool, [&] { EXPECT_OUTCOME(nested(answer), "42"); });
  EXPECT_OUTCOME(pool.submit([] { return future<int>(); }).flatten(), "logic_error");
  EXPECT_OUTCOME(pool.submit([]() -> future<int> { co_return fail(); }).flatten(), "failure");

  promise<int> inner;
  auto waiting = pool.submit([&] { return inner.get_future(); }).flatten();
  pool.wait_idle();
  waiting.cancel();
  EXPECT_OUTCOME(std::move(waiting), plain_cancel());
}

TEST_P(relays, in_a_long_chain_take_no_stack) {
  auto pool = make();
  for (const bool cancels : {false, true}) {
    promise<int> source;
    future<int> chain = source.get_future();
    for (int link = 0; link < chain_length(GetParam()) / 20; ++link) {
      promise<future<int>> outer;
      outer.set_value(chain.finally([] {}).recover(minus_one).within(pool, 1h));
      chain = outer.get_future().flatten();
      if (!cancels) chain = chain.share().then([](int value) { return value; });
    }
    cancels ? chain.cancel() : source.set_value(42);
    EXPECT_OUTCOME(std::move(chain), cancels ? plain_cancel() : "42");
  }
}

future<int> read_shared(shared_future<int> source) { co_return co_await source; }

TEST_P(shared_futures, give_every_reader_the_outcome) {
  for (int (*body)() : {answer, fail}) {
    auto pool = make_held({.on_error = [&](const std::exception_ptr&) { ++started; }});
    const std::string expected = body == answer ? "42" : "failure";
    {
      const shared_future<int> shared = pool.submit(body).share();
      future<int> readers[] = {shared.get_future(), read_shared(shared),
                               shared.then([](const int& value) { return value; }),
                               shared.then(pool, [](int value) { return value; })};
      EXPECT_FALSE(shared.ready() || shared.wait_for(0s));
      pool.drain();
      for (future<int>& each : readers) EXPECT_OUTCOME(std::move(each), expected);
      EXPECT_OUTCOME(read_shared(shared), expected);
      EXPECT_THROWS(shared.get(), body == answer ? "nothing" : "failure");
    }
    pool.wait_idle();
  }
  EXPECT_EQ(started, 0);
}

TEST_P(shared_futures, share_one_value_and_report_an_exception_that_nobody_read) {
  auto pool = make({.on_error = [&](const std::exception_ptr&) { ++started; }});
  const auto shared = pool.submit([] { return std::make_unique<int>(7); }).share();
  EXPECT_EQ(&shared.get(), &shared_future(shared).get());
  pool.submit([] {}).share().get();
  pool.submit(fail).share().wait();
  pool.wait_idle();
  EXPECT_EQ(started, 1);
  EXPECT_THROWS(shared_future<int>().get(), "logic_error");
}

TEST_P(shared_futures, outlast_a_cancelled_reader_and_forget_it) {
  auto pool = make_held();
  const auto shared = pool.submit(answer).share();
  const auto cancel_readers = [&](int count) {
    for (int round = 0; round < count; ++round) read_shared(shared).cancel();
  };
  cancel_readers(100);
  const std::int64_t before = heap::live_bytes;
  cancel_readers(1'000);
  EXPECT_LT(heap::live_bytes - before, 20'000);

  const auto unwanted = pool.submit(answer).share();
  auto reader = unwanted.get_future();
  EXPECT_TRUE(unwanted.cancel());
  EXPECT_OUTCOME(std::move(reader), plain_cancel());
  pool.drain();
  EXPECT_EQ(shared.get(), 42);
  on_worker(pool, [&] {
    EXPECT_EQ(pool.submit(answer).share().get(), 42);
    EXPECT_OUTCOME(read_shared(pool.submit(answer).share()), "42");
  });
}

// The group is destroyed on the thread that ends its last member.
future<int> fill_and_await(any_executor pool, std::function<void(task_group&)> fill) {
  task_group group(pool);
  fill(group);
  co_await group;
  co_return 42;
}

TEST_P(awaited_groups, hold_futures_until_their_last_step) {
  auto pool = make();
  task_group group(pool);
  promise<void> last;
  group.add(pool.submit(answer).then(pool, [&](int) { ++started; }));
  group.add(pool.submit_after(100us, work.task()));
  group.add(last.get_future());
  EXPECT_FALSE(group.wait_for(0s));
  last.set_value();
  group.wait();
  EXPECT_EQ(started + work.runs, 2);

  group.add(pool.submit(fail));
  EXPECT_THROWS(group.wait(), "failure");
  group.add(pool.submit_after(1h, answer).within(pool, 0s));
  EXPECT_THROWS(group.wait(), cancelled(cancel_reason::timed_out));
  EXPECT_THROWS(group.add(future<int>()), "logic_error");
  on_worker(pool, [&] {
    group.add(pool.submit(answer));
    group.wait();
  });
}

TEST_P(awaited_groups, cancel_their_futures) {
  auto pool = make_held();
  task_group group(pool);
  group.add(pool.submit(work.task()));
  group.add(pool.every(1h, work.task()));
  group.cancel();
  group.add(pool.submit_after(1h, work.task()));
  group.wait();
  EXPECT_EQ(work.runs + work.alive, 0);
}

TEST_P(awaited_groups, resume_a_coroutine_when_no_member_is_left) {
  auto pool = make_held();
  const auto two_steps = [&](task_group& group) { group.run([&] { group.run(work.task()); }); };
  auto waiting = fill_and_await(pool, two_steps);
  EXPECT_FALSE(waiting.ready());
  pool.drain();
  EXPECT_OUTCOME(std::move(waiting), "42");
  EXPECT_OUTCOME(fill_and_await(pool, [](task_group&) {}), "42");
  EXPECT_OUTCOME(fill_and_await(pool, [](task_group& group) { group.run(fail); }), "failure");
  on_worker(pool, [&] { EXPECT_OUTCOME(fill_and_await(pool, two_steps), "42"); });
  for (int round = 0; round < race_rounds; ++round) fill_and_await(pool, two_steps).get();
  EXPECT_EQ(work.runs, 2 + race_rounds);
}

TEST_P(awaited_groups, are_cancelled_with_their_coroutine_or_by_another_thread) {
  auto pool = make();
  task_group* inside = nullptr;
  auto stopped = fill_and_await(pool, [&](task_group& group) { group.run(stoppable{&started}); });
  await([&] { return started == 1; });
  auto emptied = fill_and_await(pool, [&](task_group& group) {
    inside = &group;
    group.run(work.task());
  });
  inside->cancel();
  EXPECT_OUTCOME(std::move(emptied), "42");
  stopped.cancel();
  EXPECT_OUTCOME(std::move(stopped), plain_cancel());
  EXPECT_EQ(work.runs, 0);
}

TEST_P(awaited_groups, end_all_their_waiters_when_the_oldest_is_cancelled) {
  auto pool = make_held();
  task_group group(pool);
  group.run(work.task());
  future<void> waits[] = {group.async_wait(), group.async_wait(), group.async_wait()};
  waits[0].cancel();
  EXPECT_THROWS(waits[0].get(), plain_cancel());
  EXPECT_TRUE(waits[1].ready() && waits[2].ready() && work.alive == 0);
}

TEST_P(awaited_groups, may_end_inside_the_submission_of_their_last_member) {
  auto pool = make_full(rejection::caller_runs);
  promise<void> first;
  task_group* inside = nullptr;
  auto waiting = fill_and_await(pool, [&](task_group& group) {
    inside = &group;
    group.add(first.get_future());
  });
  inside->run([&] { first.set_value(); });
  EXPECT_OUTCOME(std::move(waiting), "42");
}

}  // namespace
}  // namespace heddle::contract
