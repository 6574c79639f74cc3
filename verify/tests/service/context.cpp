#include <array>
#include <latch>
#include <optional>

#include <heddle/context_hook.hpp>
#include <heddle/limiter.hpp>
#include <heddle/parallel.hpp>
#include <heddle/task_group.hpp>

#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

thread_local std::shared_ptr<int> request;
thread_local bool is_copy_failing = false;

int current() { return request ? *request : 0; }
void begin_request(int number) { request = std::make_shared<int>(number); }

std::shared_ptr<int> copy_request() {
  if (is_copy_failing) fail();
  return request;
}

class contexts : public on_backend {
 protected:
  ~contexts() override { request.reset(); }

  std::optional<context_hook> hook{std::in_place, [] { return copy_request(); },
                                   [](std::shared_ptr<int> next) { request = std::move(next); }};
};
ON_EVERY_BACKEND(contexts);

TEST_P(contexts, reach_every_kind_of_task_and_its_hooks_and_then_leave_the_worker) {
  std::string log;
  const auto note = [&] { log += std::to_string(current()); };
  auto pool = make({.after_task = [&](const auto&) { log += current() != 0 ? "," : "?"; }});
  const std::function<void()> ways[] = {
      [&] { pool.execute(note); },
      [&] { pool.execute([note, counted = work.task()] { note(); }); },
      [&] { pool.execute([note, large = std::array<char, 200>{}] { return note(), large[0]; }); },
      [&] { pool.submit(note); },
      [&] { pool.invoke_all({note}); },
      [&] { strand(pool).execute(note); },
      [&] { strand(pool).submit(note); },
      [&] { task_group(pool).run(note); }};
  int number = 0;
  for (const auto& submit : ways) {
    begin_request(++number);
    submit();
    pool.wait_idle();
    EXPECT_EQ(request.use_count(), 1);
  }
  hook.reset();
  pool.submit(note).wait();
  EXPECT_EQ(log, "1,2,3,4,5,6,7,8,0?");
}

TEST_P(contexts, a_task_that_its_waiter_runs_has_its_submitters) {
  auto pool = make();
  on_worker(pool, [&] {
    task_group group(pool);
    begin_request(1);
    auto child = pool.submit(current);
    group.run([] { EXPECT_EQ(current(), 1); });
    begin_request(2);
    EXPECT_EQ(child.get(), 1);
    group.wait();
    EXPECT_EQ(current(), 2);
  });
}

TEST_P(contexts, a_stolen_fork_has_that_of_its_caller) {
  auto pool = make({.core_workers = 2});
  std::latch begun(3);
  const auto meet = [&] {
    begun.arrive_and_wait();
    EXPECT_EQ(current(), 7);
  };
  begin_request(7);
  parallel_invoke(pool, meet, [&] { parallel_invoke(pool, meet, meet); });
  EXPECT_EQ(request.use_count(), 1);
}

TEST_P(contexts, a_stolen_fork_of_a_nested_call_has_that_of_the_nested_caller) {
  auto pool = make({.core_workers = 2});
  for (const bool is_loop : {false, true}) {
    const auto nested = [&] {
      std::latch begun(2);
      const auto meet = [&](auto...) {
        begun.arrive_and_wait();
        EXPECT_EQ(current(), 2);
      };
      begin_request(2);
      is_loop ? parallel_for(pool, 0, 2, meet) : parallel_invoke(pool, meet, meet);
    };
    const auto outer = [&] {
      begin_request(1);
      parallel_invoke(pool, nested, [] {});
    };
    outer();
    on_worker(pool, outer);
  }
}

TEST_P(contexts, a_coroutine_starts_with_its_callers_and_leaves_that_as_it_was) {
  auto pool = make_held();
  const auto handle = [&](bool suspends) -> future<int> {
    const int callers = current();
    begin_request(2);
    if (suspends) co_await pool.schedule();
    co_return 10 * callers + current();
  };
  begin_request(1);
  future<int> results[] = {handle(false), handle(true)};
  EXPECT_EQ(current(), 1);
  pool.drain();
  for (future<int>& each : results) EXPECT_EQ(each.get(), 12);
}

TEST_P(contexts, a_continuation_has_that_of_the_caller_of_then) {
  auto pool = make_held();
  const auto append = [](int digits) { return 10 * digits + current(); };
  begin_request(1);
  auto first = pool.submit(current);
  begin_request(2);
  auto second = first.then(append);
  begin_request(3);
  auto third = second.then(pool, append);
  pool.drain();
  EXPECT_EQ(third.get(), 123);
}

TEST_P(contexts, a_coroutine_keeps_its_own_wherever_it_resumes) {
  auto pool = make_held();
  const limiter one(pool, 1);
  begin_request(9);
  auto foreign = pool.submit(answer);
  const auto travel = [&]() -> future<int> {
    begin_request(1);
    co_await foreign;
    int digits = current();
    begin_request(2);
    co_await pool.schedule();
    co_await pool.fork();
    digits = 10 * digits + current();
    begin_request(3);
    co_await one.schedule();
    const limiter::permit held = co_await one.acquire();
    co_return 10 * digits + current();
  };
  auto result = travel();
  pool.drain();
  EXPECT_EQ(result.get(), 123);
}

TEST_P(contexts, reach_timers_and_the_other_steps_of_a_chain) {
  auto pool = make_held();
  int digits = 0;
  const auto append = [&](auto&&...) { return digits = 10 * digits + current(); };
  begin_request(1);
  auto timed = pool.submit_after(1us, [&] { return append() + fail(); });
  begin_request(2);
  auto recovered = timed.recover(append);
  begin_request(3);
  auto cleaned = recovered.finally(append);
  pool.busy.open();
  cleaned.wait();
  begin_request(4);
  EXPECT_THROWS(pool.every(1us, [&] { return append() > 10'000 ? fail() : 0; }).get(), "failure");
  EXPECT_EQ(digits, 12344);
}

TEST_P(contexts, go_with_a_task_that_is_cancelled_or_handed_back) {
  auto pool = make_held();
  begin_request(1);
  auto unwanted = pool.submit(answer).then(add_one);
  unwanted.cancel();
  auto unneeded = pool.submit(answer).recover([](const std::exception_ptr&) { return 0; });
  unneeded.cancel();
  EXPECT_EQ(request.use_count(), 1);
  pool.execute([] { EXPECT_EQ(current(), 1); });
  pool.execute(work.task());
  const std::shared_ptr<int> first = std::exchange(request, nullptr);
  pool.shutdown_now().front()();
  EXPECT_TRUE(current() == 0 && first.use_count() == 1);
}

TEST_P(contexts, a_failed_copy_fails_the_submission_and_a_second_hook_is_refused) {
  auto pool = make();
  is_copy_failing = true;
  EXPECT_THROWS(pool.execute(work.task()), "failure");
  EXPECT_THROWS(pool.submit(work.task()), "failure");
  is_copy_failing = false;
  EXPECT_THROWS(const context_hook second([] { return 0; }, [](int) {}), "logic_error");
  EXPECT_OUTCOME(pool.submit(work.task()), "1");
}

}  // namespace
}  // namespace heddle::contract
