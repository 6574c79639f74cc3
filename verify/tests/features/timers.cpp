#include <algorithm>
#include <map>
#include <random>

#include <heddle/detail/compose/timer_wheel.hpp>
#include <heddle/promise.hpp>
#include <heddle/task_group.hpp>

#include "verify/tests/contract/allocation/heap.hpp"
#include "verify/tests/contract/support/child_process.hpp"
#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

using std::chrono::steady_clock;

CONTRACT_SUITE(timers);

const std::string by_cancel = cancelled(cancel_reason::cancelled);
const std::string by_timeout = cancelled(cancel_reason::timed_out);

future<int> sleeper(any_executor pool, timeout span) {
  co_await pool.sleep_for(span);
  co_return thrown_by([&] { pool.wait_idle(); }) == "logic_error" ? 42 : 0;  // 42 on the pool
}

TEST(timer_wheel, agrees_with_a_sorted_map) {
  struct node {
    detail::deadline due;
    node* older;
    node* newer;
  };
  std::mt19937_64 dice(1);
  const auto span = [&] { return std::chrono::nanoseconds(dice() >> (16 + dice() % 48)); };
  std::vector<node> nodes(20'000);
  std::multimap<detail::deadline, node*> sorted;
  detail::timer_wheel<node> wheel;
  detail::deadline now{};
  for (node& added : nodes) {
    added.due = dice() % 100 == 0 ? detail::never : now + span();
    wheel.add(added);
    sorted.emplace(added.due, &added);
    if (const auto chosen = sorted.lower_bound(now + span());
        dice() % 4 == 0 && chosen != sorted.end()) {
      wheel.remove(*chosen->second);
      sorted.erase(chosen);
    }
    if (dice() % 8 != 0) continue;
    now += span() / 1024;
    for (; !sorted.empty() && sorted.begin()->first <= now; sorted.erase(sorted.begin())) {
      ASSERT_EQ(wheel.take_due(now), sorted.begin()->second);
    }
    ASSERT_EQ(wheel.take_due(now), nullptr);
    ASSERT_TRUE(wheel.earliest() > now);
    ASSERT_TRUE(sorted.empty() || wheel.earliest() <= sorted.begin()->first);
  }
}

TEST_P(timers, run_once_and_never_early) {
  auto pool = make();
  const stopwatch watch;
  auto after = pool.submit_after(2ms, [&] { return watch.has_reached(2ms); });
  const auto time = steady_clock::now() + 1ms;
  auto at = pool.submit_at(time, [&] { return steady_clock::now() >= time; });
  auto wall = pool.submit_at(std::chrono::system_clock::now() + 3ms,
                             [&] { return watch.has_reached(2900us); });
  EXPECT_TRUE(after.get() && at.get() && wall.get());
  EXPECT_OUTCOME(pool.submit_after(-1h, answer), "42");
  EXPECT_OUTCOME(pool.submit_at(steady_clock::time_point::min(), answer), "42");
  EXPECT_OUTCOME(pool.submit_after(1us, fail), "failure");
  EXPECT_THROWS(pool.submit_after(1ms, std::function<int()>()), "invalid_argument");
  pool.wait_idle();
  expect_counts(pool.stats(), "completed 5, failed 1");
}

TEST_P(timers, enter_the_queue_in_the_order_of_their_times) {
  if (!orders_all_arrivals(traits())) return;
  std::string order;
  auto pool = make_held();
  // All are set before the first is due, or the pool could not know their order.
  for (auto lead = 2ms; order.empty(); lead *= 2) {
    const auto start = steady_clock::now() + lead;
    std::vector<future<void>> set;
    for (const char name : std::string("dacb")) {
      set.push_back(
          pool.submit_at(start + std::max(name - 'b', 0) * 1ns, [&, name] { order += name; }));
    }
    if (steady_clock::now() >= start) {
      for (const auto& each : set) each.cancel();
      continue;
    }
    await([&] { return pool.stats().queued == 4; });
    pool.drain();
  }
  EXPECT_EQ(order, "abcd");
}

TEST_P(timers, fire_although_every_worker_has_left) {
  auto pool = make({.core_workers = 0, .max_workers = 1, .keep_alive = 0s});
  pool.submit(answer).get();
  await_workers(pool, 0);
  EXPECT_OUTCOME(pool.submit_after(1ms, answer), "42");
}

TEST_P(timers, heed_no_policy_and_no_bound) {
  for (const rejection rule : every_rule) {
    auto pool = make_full(rule);
    auto first = pool.submit_after(0s, answer);
    promise<int> never_set;
    EXPECT_OUTCOME(never_set.get_future().within(pool, 100us), by_timeout);
    EXPECT_FALSE(first.ready());
    pool.drain();
    EXPECT_OUTCOME(std::move(first), "42");
  }
}

TEST_P(timers, are_run_by_a_lone_worker_that_waits_for_them) {
  auto pool = make();
  on_worker(pool, [&] {
    const stopwatch watch;
    EXPECT_OUTCOME(pool.submit_after(1ms, answer).then(add_one), "43");
    EXPECT_TRUE(watch.has_reached(1ms));
    EXPECT_OUTCOME(sleeper(pool, 100us), "42");
    EXPECT_THROWS(pool.every(100us, [&] { return ++started < 3 ? 0 : fail(); }).get(), "failure");
  });
}

TEST_P(timers, give_up_their_memory_when_cancelled) {
  auto pool = make();
  const auto set_and_cancel = [&](int count) {
    for (int round = 0; round < count; ++round) {
      EXPECT_TRUE(pool.submit_after(std::chrono::hours::max(), work.task()).cancel());
      EXPECT_EQ(work.alive, 0);
      EXPECT_TRUE(pool.every(1h, work.task()).cancel());
      sleeper(pool, 1h).cancel();
      promise<int> soon;
      const auto limited = soon.get_future().within(pool, 1h);
      soon.set_value(1);
    }
  };
  set_and_cancel(100);
  const std::int64_t before = heap::live_bytes;
  set_and_cancel(2'000);
  EXPECT_LT(heap::live_bytes - before, 20'000);
  EXPECT_EQ(work.runs, 0);
}

TEST_P(timers, can_be_cancelled_in_the_queue_and_stopped_when_running) {
  auto pool = make_held();
  auto queued = pool.submit_after(0s, work.task());
  await([&] { return pool.stats().queued == 1; });
  EXPECT_TRUE(queued.cancel());
  EXPECT_EQ(work.alive, 0);
  EXPECT_OUTCOME(std::move(queued), by_cancel);
  pool.drain();

  auto running = pool.submit_after(0s, stoppable{&started});
  await([&] { return started == 1; });
  EXPECT_FALSE(running.cancel());
  EXPECT_OUTCOME(std::move(running), "-1");
}

TEST_P(timers, either_run_or_are_cancelled) {
  auto pool = make();
  int runs = 0;
  for (int round = 0; round < race_rounds; ++round) {
    auto timer = pool.submit_after(20us, work.task());
    spin_for(round * 1us);
    const bool was_cancelled = timer.cancel();
    EXPECT_OUTCOME(std::move(timer), was_cancelled ? by_cancel : std::to_string(++runs));
  }
}

const std::function<void(std::optional<any_executor>&)> endings[] = {
    [](auto& pool) { pool->shutdown(); },
    [](auto& pool) { EXPECT_TRUE(pool->shutdown_now().empty()); },
    [](auto& pool) { pool.reset(); }};

TEST_P(timers, that_are_not_due_are_cancelled_by_every_way_of_ending) {
  for (const auto& end : endings) {
    std::optional<any_executor> pool = make();
    const any_executor* const handle = &*pool;
    auto once = pool->submit_after(1h, work.task());
    auto repeated = pool->every(1h, work.task());
    auto sleeping = [](const any_executor& on) -> future<int> {
      co_await on.sleep_for(1h);
      co_return 0;
    }(*handle);
    auto waiter = pool->submit([&, own = pool->submit_after(1h, answer)]() mutable {
      ++started;
      return own.get();
    });
    await([&] { return started.exchange(0) == 1; });
    end(pool);
    EXPECT_TRUE(once.ready() && repeated.ready() && sleeping.ready());
    EXPECT_OUTCOME(std::move(once), by_cancel);
    EXPECT_THROWS(repeated.get(), by_cancel);
    EXPECT_OUTCOME(std::move(sleeping), by_cancel);
    EXPECT_OUTCOME(std::move(waiter), by_cancel);
    if (!pool) continue;
    EXPECT_THROWS(pool->submit_after(0s, answer), rejected(reject_reason::shut_down));
    EXPECT_THROWS(pool->every(1s, answer), rejected(reject_reason::shut_down));
    EXPECT_OUTCOME(sleeper(*pool, 0s), rejected(reject_reason::shut_down));
  }
}

future<void> sleep_for_long(const any_executor& pool) { co_await pool.sleep_for(1h); }

TEST_P(timers, that_a_shutdown_cancels_unseen_are_reported_once) {
  const std::function<void(any_executor&)> ways[] = {
      [](auto& pool) { pool.submit_after(1h, answer); },
      [](auto& pool) { pool.submit_after(1h, answer).then(pool, add_one); },
      [](auto& pool) { sleep_for_long(pool); }};
  error_log errors;
  for (const auto& end : endings) {
    for (const auto& set : ways) {
      std::optional<any_executor> pool = make({.on_error = errors.hook()});
      for (int count = 0; count < 3; ++count) set(*pool);
      end(pool);
      EXPECT_EQ(errors.take(), by_cancel + " ");
    }
  }
}

TEST_P(timers, that_repeat_or_were_cancelled_or_read_are_not_reported) {
  error_log errors;
  for (const auto& end : endings) {
    std::optional<any_executor> pool = make({.on_error = errors.hook()});
    pool->every(1h, answer);
    pool->submit_after(1h, answer).cancel();
    sleep_for_long(*pool).cancel();
    pool->submit_after(1h, answer).recover([](const std::exception_ptr&) { return 0; });
    auto read = pool->submit_after(1h, answer);
    end(pool);
    EXPECT_OUTCOME(std::move(read), by_cancel);
    EXPECT_EQ(errors.take(), "");
  }
}

TEST_P(timers, that_are_set_while_the_destructor_waits_are_reported) {
  error_log errors;
  for (const bool sleeps : {false, true}) {
    const any_executor pool = make({.on_error = errors.hook()});
    pool.execute([&, sleeps, closing = pool.submit_after(1h, answer)]() mutable {
      EXPECT_OUTCOME(std::move(closing), by_cancel);
      sleeps ? sleep_for_long(pool) : pool.submit_after(1h, [] {});
    });
  }
  EXPECT_EQ(errors.take(), by_cancel + " " + by_cancel + " ");
}

TEST_P(timers, that_shutdown_now_takes_from_the_queue_are_reported) {
  error_log errors;
  auto pool = make_held({.on_error = errors.hook()});
  pool.submit_after(0s, work.task());
  pool.submit_after(0s, work.task());
  await([&] { return pool.stats().queued == 2; });
  EXPECT_TRUE(pool.shutdown_now().empty());
  EXPECT_EQ(errors.take(), cancelled(cancel_reason::handed_back) + " ");
}

TEST_P(timers, that_a_shutdown_cancels_fail_the_wait_of_their_group) {
  auto pool = make();
  task_group group(pool);
  group.add(pool.submit_after(1h, answer));
  pool.shutdown();
  EXPECT_THROWS(group.wait(), by_cancel);
}

TEST_P(timers, that_are_due_run_despite_a_shutdown) {
  for (int round = 0; round < 20; ++round) {
    auto pool = make();
    auto due = pool.submit_after(0s, answer);
    pool.shutdown();
    EXPECT_OUTCOME(std::move(due), "42");
  }
}

TEST_P(timers, may_be_waited_for_by_what_a_shutdown_sets_off) {
  auto pool = make();
  auto later = pool.submit_after(100h, answer);
  auto first = pool.submit_after(1h, answer).recover([&](const std::exception_ptr&) {
    return outcome_of(std::move(later)) == by_cancel ? 1 : 0;
  });
  pool.shutdown();
  EXPECT_OUTCOME(std::move(first), "1");
}

TEST_P(timers, may_own_their_executor) {
  promise<void> gone;
  {
    auto pool = make({.on_terminated = [&] { gone.set_value(); }});
    pool.submit_after(1ms, [pool] {});
  }
  gone.get_future().get();
}

TEST_P(timers, pass_an_unseen_exception_to_on_error) {
  auto pool = make({.on_error = [&](const std::exception_ptr&) { ++started; }});
  pool.submit_after(0s, fail);
  pool.every(1us, fail);
  await([&] { return started == 2; });
}

TEST_P(timers, fail_when_no_worker_can_be_started) {
  auto no_worker = make({.thread_factory = factory_limited_to(0)});
  EXPECT_OUTCOME(no_worker.submit_after(0s, work.task()), rejected(reject_reason::no_thread));
  promise<int> never_set;
  EXPECT_OUTCOME(never_set.get_future().within(no_worker, 0s), by_timeout);
}

TEST_P(timers, complete_every_future_when_memory_runs_out) {
  if (GetParam() != verify::default_backend) return;
  for (int failing = 1, failures = 1; failures != 0; ++failing) {
    auto pool = make();
    promise<int> never_set;
    future<int> unset = never_set.get_future();
    future<int> results[3];
    future<void> repeated;
    heap::last_failure = heap::allocations + failing;
    heap::first_failure = heap::last_failure.load();
    static_cast<void>(detail::exception_of([&] {
      results[0] = pool.submit_after(0s, work.task());
      results[1] = sleeper(pool, 0s);
      results[2] = unset.within(pool, 0s);
      repeated = pool.every(1us, [runs = 0]() mutable {
        if (++runs == 3) throw std::bad_alloc();
      });
    }));
    for (future<int>& each : results) {
      if (each.valid()) static_cast<void>(detail::exception_of([&] { each.get(); }));
    }
    if (repeated.valid()) static_cast<void>(detail::exception_of([&] { repeated.get(); }));
    failures = heap::allocations >= heap::first_failure ? 1 : 0;
    heap::first_failure = heap::last_failure = INT64_MAX;
    pool.wait_idle();
    EXPECT_EQ(work.alive, 0);
  }
}

TEST_P(timers, are_refused_in_a_forked_child) {
  if (sanitized) return;
  auto pool = make();
  auto waiting = pool.submit_after(1h, answer);
  auto repeated = pool.every(1h, answer);
  const int status = status_of_child([&] {
    const bool refuses =
        thrown_by([&] { pool.submit_after(0s, answer); }) == rejected(reject_reason::shut_down) &&
        thrown_by([&] { waiting.wait(); }) == "logic_error" && waiting.cancel() &&
        repeated.cancel();
    pool.shutdown();
    static_cast<void>(any_executor(std::move(pool)));
    EXPECT_TRUE(refuses);
  });
  EXPECT_EQ(status, 0);
}

TEST_P(timers, repeat_on_the_grid_and_skip_what_they_missed) {
  constexpr auto period = 1ms;
  auto pool = make({.core_workers = 2});
  std::vector<steady_clock::time_point> starts;
  const auto before = steady_clock::now();
  auto repeated = pool.every(period, [&] {
    EXPECT_EQ(++started, 1);
    starts.push_back(steady_clock::now());
    if (starts.size() == 1) spin_for(5 * period);
    --started;
    if (starts.size() == 4) fail();
  });
  EXPECT_THROWS(repeated.get(), "failure");
  ASSERT_EQ(starts.size(), 4U);
  const int earliest_ticks[] = {1, 7, 8, 9};
  for (std::size_t run = 0; run < 4; ++run) {
    EXPECT_TRUE(starts[run] >= before + earliest_ticks[run] * period) << run;
  }
  EXPECT_THROWS(pool.every(0s, answer), "invalid_argument");
}

TEST_P(timers, repeat_with_a_fixed_delay_or_a_first_run_of_their_own) {
  auto pool = make();
  steady_clock::time_point ended{};
  const auto run = [&] {
    EXPECT_TRUE(steady_clock::now() >= ended + 1ms);
    if (++started == 3) fail();
    spin_for(600us);
    ended = steady_clock::now();
  };
  EXPECT_THROWS(pool.every(1ms, run, {.fixed_delay = true}).get(), "failure");
  EXPECT_THROWS(pool.every(1h, fail, {.first_after = 0s}).get(), "failure");
}

TEST_P(timers, stop_repeating_when_cancelled_during_a_run) {
  auto pool = make();
  auto repeated = pool.every(1h, stoppable{&started}, {.first_after = 0s});
  await([&] { return started == 1; });
  EXPECT_FALSE(repeated.cancel());
  EXPECT_THROWS(repeated.get(), by_cancel);
}

TEST_P(timers, repeat_a_coroutine_only_when_it_has_ended) {
  auto pool = make({.core_workers = 2});
  auto repeated = pool.every(1us, [&, count = work.task()]() -> future<void> {
    EXPECT_EQ(++started, 1);
    co_await pool.sleep_for(count() < 3 ? 200us : 1h);
    --started;
  });
  await([&] { return work.runs == 3; });
  repeated.cancel();
  EXPECT_THROWS(repeated.get(), by_cancel);
}

TEST_P(timers, go_on_repeating_after_a_run_was_evicted) {
  auto pool = make_held({.queue_capacity = 1, .on_full = rejection::discard_oldest});
  auto repeated = pool.every(100us, fail);
  while (pool.stats().discarded == 0) {
    await([&] { return pool.stats().queued == 1; });
    pool.submit(answer).cancel();
  }
  pool.drain();
  EXPECT_THROWS(repeated.get(), "failure");
}

TEST_P(timers, resume_a_sleeping_coroutine_on_the_pool_or_cancel_it) {
  auto pool = make();
  const stopwatch watch;
  EXPECT_OUTCOME(sleeper(pool, 1ms), "42");
  EXPECT_TRUE(watch.has_reached(1ms));
  EXPECT_OUTCOME(sleeper(pool, 0s), "42");
  auto sleeping = sleeper(pool, 1h);
  sleeping.cancel();
  EXPECT_TRUE(sleeping.ready());
  EXPECT_OUTCOME(std::move(sleeping), by_cancel);
}

TEST_P(timers, within_passes_on_an_outcome_that_is_in_time) {
  auto pool = make();
  EXPECT_OUTCOME(pool.submit(answer).within(pool, 1h), "42");
  EXPECT_OUTCOME(pool.submit(fail).within(pool, 1h), "failure");
  auto ready = pool.submit(answer);
  ready.wait();
  EXPECT_OUTCOME(ready.within(pool, 0s), "42");
  on_worker(pool, [&] { EXPECT_OUTCOME(pool.submit(answer).within(pool, 1h), "42"); });
}

TEST_P(timers, within_fails_while_every_worker_is_busy_and_cancels_its_source) {
  auto pool = make();
  const gate deaf;
  auto running = pool.submit([&, wait = deaf.hold()](const std::stop_token& stop) {
    wait();
    started = stop.stop_requested() ? 1 : -1;
    return 0;
  });
  deaf.await_arrivals(1);
  const stopwatch watch;
  EXPECT_OUTCOME(running.within(pool, 1ms), by_timeout);
  EXPECT_TRUE(watch.has_reached(1ms));
  EXPECT_OUTCOME(pool.submit(work.task()).within(pool, 0s), by_timeout);
  EXPECT_EQ(work.alive, 0);
  EXPECT_OUTCOME(sleeper(pool, 1h).within(pool, 0s), by_timeout);
  deaf.open();
  pool.wait_idle();
  EXPECT_EQ(started, 1);
  EXPECT_EQ(work.runs, 0);
}

TEST_P(timers, go_on_while_a_timeouts_continuation_blocks) {
  auto pool = make();
  promise<int> sources[2];
  const gate stuck;
  auto first = sources[0].get_future().within(pool, 1h);
  first.cancel();
  EXPECT_TRUE(sources[0].get_stop_token().stop_requested());

  promise<int> never_set;
  future<int> blocked;
  // Until the continuation is in place in time, and so runs where the timeout does.
  for (auto span = 1ms; !blocked.valid() || blocked.ready(); span *= 2) {
    never_set = {};
    blocked = never_set.get_future()
                  .within(pool, span)
                  .recover([&, caller = std::this_thread::get_id()](const std::exception_ptr&) {
                    if (std::this_thread::get_id() == caller) return 0;
                    expect_mention(this_thread::name(), "timeout");
                    stuck.hold()();
                    return 0;
                  });
  }
  stuck.await_arrivals(1);
  EXPECT_OUTCOME(pool.submit_after(100us, answer), "42");
  EXPECT_OUTCOME(sources[1].get_future().within(pool, 100us), by_timeout);
  stuck.open();
  blocked.wait();
}

TEST_P(timers, within_holds_through_a_shutdown_until_the_pool_terminates) {
  auto pool = make_held();
  promise<int> sources[2];
  auto accepted = pool.submit(answer).within(pool, 1h);
  auto unfinished = sources[0].get_future().within(pool, 1h);
  pool.shutdown();
  EXPECT_OUTCOME(sources[1].get_future().within(pool, 100us), by_timeout);
  pool.busy.open();
  pool.await_termination();
  EXPECT_OUTCOME(std::move(accepted), "42");
  EXPECT_TRUE(unfinished.ready() && sources[0].get_stop_token().stop_requested());
  EXPECT_OUTCOME(std::move(unfinished), by_cancel);
  auto late = promise<int>().get_future();
  EXPECT_THROWS(late.within(pool, 1h), rejected(reject_reason::shut_down));
  EXPECT_TRUE(late.valid());
}

}  // namespace
}  // namespace heddle::contract
