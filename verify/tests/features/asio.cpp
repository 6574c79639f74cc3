#include <heddle/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

namespace asio = boost::asio;

CONTRACT_SUITE(asio_adapter);

const std::string lost_handlers = cancelled(cancel_reason::cancelled) + " ";

static_assert(asio::execution::is_executor<asio_executor>::value);

TEST_P(asio_adapter, posts_as_tasks_and_dispatches_inline_only_on_the_pool) {
  auto pool = make({.on_error = [&](const std::exception_ptr&) { ++started; }});
  asio_context context(pool);
  asio::dispatch(context, [&] {
    EXPECT_TRUE(context.get_executor().running_in_this_thread());
    EXPECT_THROWS(context.join(), "logic_error");
    asio::post(context, work.task());
    asio::dispatch(context, work.task());
    EXPECT_EQ(work.runs, 1);
    fail();
  });
  context.join();
  EXPECT_EQ(work.alive, 0);
  pool.wait_idle();
  expect_counts(pool.stats(), "completed 1, failed 1");
  EXPECT_EQ(started, 1);
}

TEST_P(asio_adapter, keeps_strands_in_order_on_a_tiny_queue_under_every_policy) {
  for (const rejection rule : every_rule) {
    std::vector<int> next(4);
    {
      asio_context context(make({.core_workers = 2, .queue_capacity = 1, .on_full = rule}));
      std::vector<asio::strand<asio_executor>> strands;
      while (strands.size() < next.size()) strands.push_back(asio::make_strand(context));
      for (int number = 0; number < 400; ++number) {
        asio::post(strands[number % 4], [&own = next[number % 4], turn = number / 4] {
          if (own == turn) ++own;
        });
      }
    }
    EXPECT_EQ(std::ranges::count(next, 100), 4);
  }
}

TEST_P(asio_adapter, runs_a_handler_that_was_evicted) {
  auto pool = make_held({.queue_capacity = 1, .on_full = rejection::discard_oldest});
  asio_context context(pool);
  asio::post(context, work.task());
  pool.execute([] {});
  EXPECT_EQ(pool.stats().queued, 1U);
  pool.busy.open();
  context.join();
  EXPECT_EQ(work.runs, 1);
}

TEST_P(asio_adapter, runs_what_was_posted_before_a_shutdown_also_beyond_the_bound) {
  error_log errors;
  auto pool = make_held({.queue_capacity = 2, .on_error = errors.hook()});
  asio_context context(pool);
  const auto strand = asio::make_strand(context);
  for (int count = 0; count < 50; ++count) {
    asio::post(strand, work.task());
    asio::post(context, work.task());
  }
  expect_counts(pool.stats(), "active 1, queued 2");
  pool.shutdown();
  EXPECT_EQ(errors.take(), "");
  for (int count = 0; count < 2; ++count) asio::post(context, [&] { ++started; });
  EXPECT_EQ(errors.take(), lost_handlers);
  pool.busy.open();
  context.join();
  EXPECT_EQ(work.runs, 100);
  EXPECT_EQ(started, 0);
}

TEST_P(asio_adapter, lets_a_pool_terminate_although_a_handler_posts_itself_for_ever) {
  error_log errors;
  auto pool = make_held({.on_error = errors.hook()});
  asio_context context(pool);
  const std::function<void()> again = [&] {
    ++started;
    asio::post(context, again);
  };
  asio::post(context, again);
  pool.shutdown();
  pool.busy.open();
  pool.await_termination();
  EXPECT_EQ(started, 1 + 4);
  EXPECT_EQ(errors.take(), lost_handlers);
}

TEST_P(asio_adapter, keeps_a_task_that_a_handler_runs_inline_out_of_its_strand) {
  auto pool = make({.queue_capacity = 1, .on_full = rejection::caller_runs});
  asio_context context(pool);
  const auto strand = asio::make_strand(context);
  const auto expect_outside = [&] { started += strand.running_in_this_thread() ? 0 : 1; };
  asio::post(strand, [&] {
    pool.submit(expect_outside).get();
    pool.execute([] {});
    pool.execute(expect_outside);
    EXPECT_EQ(started, 2);
    EXPECT_TRUE(strand.running_in_this_thread());
  });
  context.join();
}

TEST_P(asio_adapter, destroys_handlers_once_the_pool_is_stopped) {
  error_log errors;
  auto pool = make_held({.on_error = errors.hook()});
  asio_context context(pool);
  asio::post(context, work.task());
  EXPECT_TRUE(pool.shutdown_now().empty());
  EXPECT_EQ(errors.take(), lost_handlers);
  asio::post(context, work.task());
  context.join();
  EXPECT_EQ(work.alive + work.runs, 0);
}

asio::awaitable<int> after_a_wait(asio_executor home, std::chrono::milliseconds span,
                                  tally::counted counted) {
  asio::steady_timer timer(co_await asio::this_coro::executor, span);
  counted();
  co_await timer.async_wait(asio::use_awaitable);
  co_return home.running_in_this_thread() ? counted() : -1;
}

TEST_P(asio_adapter, joins_spawned_coroutines_and_destroys_those_that_still_wait) {
  asio_context context(make({.core_workers = 2}));
  int result = 0;
  const auto spawn = [&](std::chrono::milliseconds span) {
    asio::co_spawn(context, after_a_wait(context.get_executor(), span, work.task()),
                   [&](const std::exception_ptr&, int value) { result = value; });
  };
  spawn(1ms);
  context.join();
  EXPECT_EQ(result, 2);
  spawn(1h);
  await([&] { return work.runs == 3; });
}

}  // namespace
}  // namespace heddle::contract
