// An exception that nobody can see any more goes to on_error, once.
#include <heddle/promise.hpp>

#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

class unseen_error : public on_backend {
 protected:
  void expect_reported(std::string_view names, here where = here::current()) {
    pool.wait_idle();
    expect_text(errors.take(), names, where);
  }

  error_log errors;
  any_executor pool = make({.on_error = errors.hook()});
};
ON_EVERY_BACKEND(unseen_error);

TEST_P(unseen_error, of_a_future_is_reported_when_that_goes_before_or_after_the_task) {
  held_pool held(pool, 1);
  pool.submit(failing_with("early"));
  auto late = pool.submit(failing_with("late"));
  auto taken = pool.submit(fail);
  held.drain();
  expect_reported("early ");
  EXPECT_THROWS(taken.get(), "failure");
  late.wait();
  late = {};
  expect_reported("late ");
}

future<int> passed_on(any_executor& pool, future<int> source) {
  co_await pool.schedule();
  co_return co_await source;
}

TEST_P(unseen_error, is_reported_once_however_far_it_was_passed_on) {
  pool.submit(failing_with("source")).then(add_one).then(pool, add_one);
  pool.submit([] {}).then(pool, failing_with("link")).then(add_one);
  passed_on(pool, passed_on(pool, pool.submit(failing_with("awaited"))));
  expect_reported("awaited link source ");
  EXPECT_OUTCOME(passed_on(pool, pool.submit(fail).then(add_one)), "failure");
  expect_reported("");
}

TEST_P(unseen_error, of_a_step_with_no_pool_goes_to_that_of_its_source) {
  const auto step = [](const char* name) {
    return [name](auto&&...) { return failing_with(name)(); };
  };
  pool.submit(answer).then(step("then"));
  pool.submit(fail).recover(step("recover"));
  pool.submit(answer).finally(step("finally"));
  expect_reported("finally recover then ");

  task_group group(pool);
  group.run(failing_with("member"));
  group.async_wait().wait();
  expect_reported("member ");
}

TEST_P(unseen_error, is_each_failure_that_a_junction_or_a_bulk_call_passes_over) {
  const auto two = [&] {
    std::vector<future<int>> futures;
    for (const char* name : {"a", "b"}) futures.push_back(pool.submit(failing_with(name)));
    return futures;
  };
  EXPECT_THROWS(when_all(two()).get(), "a");
  expect_reported("b ");
  when_all(two());
  expect_reported("a b ");
  when_any(two()).get();
  expect_reported("a b ");

  const calls failing{failing_with("a"), failing_with("b")};
  EXPECT_THROWS(pool.invoke_all(failing)[1].get(), "b");
  expect_reported("a ");
  EXPECT_THROWS(pool.invoke_any(failing), "b");
  expect_reported("a ");
  EXPECT_EQ(pool.invoke_any(calls{fail, answer}), 42);
  expect_reported("failure ");
}

TEST_P(unseen_error, is_each_exception_of_a_group_that_no_wait_throws) {
  const auto use_groups = [&] {
    task_group waited(pool);
    waited.run(fail);
    waited.run(fail);
    EXPECT_THROWS(waited.wait(), "failure");
    task_group(pool).run(failing_with("dropped"));
  };
  use_groups();
  expect_reported("dropped failure ");
  on_worker(pool, use_groups);
  expect_reported("dropped failure ");
}

TEST_P(unseen_error, is_each_later_exception_of_a_loop) {
  meeting both(2);
  const auto body = [&](int) {
    both();
    fail();
  };
  EXPECT_THROWS(parallel_for(pool, 0, 2, body), "failure");
  expect_reported("failure ");
}

TEST_P(unseen_error, is_never_a_cancellation_that_the_caller_knows_of) {
  held_pool held(pool, 1);
  pool.submit(answer).cancel();
  passed_on(pool, pool.submit(answer)).cancel();
  pool.submit(answer).then(add_one);
  task_group group(pool);
  group.run([] {});
  pool.shutdown_now();
  EXPECT_THROWS(group.wait(), cancelled(cancel_reason::handed_back));
  held.busy.open();
  expect_reported("");
}

TEST_P(unseen_error, is_the_loss_of_members_to_shutdown_now_that_no_wait_throws) {
  held_pool held(pool, 1);
  {
    task_group group(pool);
    group.run([] {});
    group.run([] {});
    pool.shutdown_now();
  }
  held.busy.open();
  expect_reported(cancelled(cancel_reason::handed_back) + " ");
}

TEST_P(unseen_error, is_the_refusal_of_a_later_step_after_a_shutdown) {
  promise<int> source;
  source.get_future().then(pool, add_one);
  pool.shutdown();
  source.set_value(1);
  expect_reported(rejected(reject_reason::shut_down) + " ");
}

TEST_P(unseen_error, goes_to_stderr_once_the_executor_is_destroyed) {
  auto orphan = make({.on_error = errors.hook()}).submit(failing_with("orphaned"));
  testing::internal::CaptureStderr();
  orphan = {};
  expect_mention(testing::internal::GetCapturedStderr(), "orphaned");
  expect_reported("");
}

}  // namespace
}  // namespace heddle::contract
