// What the executor allocates, and what it keeps.
#include <array>
#include <fstream>

#include "verify/tests/contract/allocation/heap.hpp"
#include "verify/tests/contract/parts/elements.hpp"
#include "verify/tests/contract/support/fixture.hpp"

namespace heddle::contract {
namespace {

constexpr std::int64_t kilobyte = 1024;

// The promise is made for these two backends.
class steady_state : public on_backend {
  void SetUp() override {
    if (sanitized) GTEST_SKIP() << "a sanitizer must see each block freed, so none is cached";
  }
};
INSTANTIATE_TEST_SUITE_P(, steady_state, testing::Values("ring", "segmented"), backend_of_test);

template <std::size_t Size>
struct alignas(16) payload {
  payload() = default;
  payload(payload&& other) noexcept : bytes(other.bytes) {}
  int operator()() const { return bytes[0]; }

  std::array<char, Size> bytes{};
};

constexpr int round_size = 300;

// The worker is held while a round is submitted, so every round has the same backlog. Caches pass
// memory on in bundles, so their peak comes only once the rounds have met each remainder.
std::int64_t allocations_once_warm(any_executor& pool, const std::function<void(int)>& submit) {
  std::int64_t warm = 0;
  for (int round = 0; round < 70; ++round) {
    if (round == 40) warm = heap::allocations;
    std::atomic<bool> submitted{false};
    pool.execute([&] { await([&] { return submitted.load(); }); });
    for (int index = 0; index < round_size; ++index) submit(index);
    submitted = true;
    pool.wait_idle();
  }
  return heap::allocations - warm;
}

TEST_P(steady_state, execute_allocates_nothing_for_48_bytes) {
  auto pool = make();
  EXPECT_EQ(allocations_once_warm(pool, [&](int) { pool.execute(payload<48>()); }), 0);
}

TEST_P(steady_state, submit_allocates_nothing_for_48_bytes_whichever_thread_frees_the_state) {
  auto pool = make();
  std::vector<future<int>> kept(round_size);
  const auto keep = [&](int index) { kept[index] = pool.submit(payload<48>()); };
  EXPECT_EQ(allocations_once_warm(pool, keep), 0);
  EXPECT_EQ(allocations_once_warm(pool, [&](int) { pool.submit(payload<48>()); }), 0);
}

TEST_P(steady_state, a_callable_costs_an_allocation_only_above_a_kilobyte) {
  auto pool = make();
  EXPECT_EQ(allocations_once_warm(pool, [&](int) { pool.execute(payload<1024>()); }), 0);
  EXPECT_EQ(allocations_once_warm(pool, [&](int) { pool.execute(payload<1040>()); }),
            30 * round_size);
}

TEST(default_pool, holds_under_256_kb_when_idle_even_after_a_burst) {
  const std::int64_t before = heap::live_bytes;
  auto pool = verify::make_executor(verify::default_backend, {});
  const auto size = static_cast<int>(pool.prestart());
  EXPECT_LT(heap::live_bytes - before, 256 * kilobyte);

  constexpr int burst = sanitized ? 200'000 : 10'000'000;
  held_pool held(pool, size);
  for (int count = 0; count < burst; ++count) pool.execute([] {});
  EXPECT_GT(heap::live_bytes - before, burst * std::int64_t{8});
  held.drain();
  EXPECT_LT(heap::live_bytes - before, 256 * kilobyte);
}

TEST(default_pool, gives_back_the_states_of_a_burst_of_futures) {
  const std::int64_t before = heap::live_bytes;
  held_pool pool(verify::make_executor(verify::default_backend, presets::single()), 1);
  for (int count = 0; count < 100'000; ++count) pool.submit(payload<48>());
  pool.drain();
  // The caches of future states belong to the process, not to the pool.
  EXPECT_LT(heap::live_bytes - before, 512 * kilobyte);
}

TEST(default_pool, gives_back_a_burst_of_large_callables) {
  const std::int64_t before = heap::live_bytes;
  held_pool pool(verify::make_executor(verify::default_backend, presets::single()), 1);
  for (int count = 0; count < 20'000; ++count) {
    pool.execute(payload<112>());
    pool.execute(payload<2048>());
  }
  pool.drain();
  EXPECT_LT(heap::live_bytes - before, 512 * kilobyte);
}

std::int64_t resident_pages() {
  std::int64_t size = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident;
}

// A block that stays above the burst keeps the allocator from shrinking the heap unasked.
TEST(default_pool, returns_the_pages_of_a_burst_to_the_system_and_then_sleeps) {
  if (sanitized) GTEST_SKIP() << "a sanitizer has its own allocator";
  const auto pool = verify::make_executor(verify::default_backend, presets::fixed(2));
  const std::int64_t before = resident_pages();
  held_pool held(pool, 2);
  for (int count = 0; count < 150'000; ++count) pool.execute(payload<400>());
  const std::vector<char> above(4096, 1);
  const std::int64_t peak = resident_pages();
  held.drain();

  pid_t workers[2] = {};
  meeting both(2);
  for (pid_t& each : workers) {
    pool.execute([&] {
      each = gettid();
      both();
    });
  }
  pool.wait_idle();
  await([&] { return resident_pages() - before < (peak - before) / 2; });
  for (int looks = 0; looks < 300;) {
    looks = is_asleep(workers[0]) && is_asleep(workers[1]) ? looks + 1 : 0;
  }
}

TEST(default_pool, returns_the_pages_of_cancelled_timers_although_no_worker_runs) {
  if (sanitized) GTEST_SKIP() << "a sanitizer has its own allocator";
  const auto pool = verify::make_executor(verify::default_backend, {});
  std::vector<future<int>> timers(100'000);
  const std::int64_t before = resident_pages();
  for (auto& each : timers) each = pool.submit_after(1h, payload<400>());
  const std::vector<char> above(4096, 1);
  const std::int64_t peak = resident_pages();
  for (auto& each : timers) std::exchange(each, {}).cancel();
  await([&] { return resident_pages() - before < (peak - before) / 2; });
}

CONTRACT_SUITE(memory_stays_flat);

TEST_P(memory_stays_flat, over_bursts) {
  if (traits().preallocates) GTEST_SKIP() << "its memory is fixed";
  auto pool = make(presets::fixed(2));
  const auto burst = [&](int tasks) {
    held_pool held(pool, 2);
    for (int count = 0; count < tasks; ++count) pool.execute([] {});
    held.drain();
    return heap::live_bytes.load();
  };
  const std::int64_t before = burst(1);
  for (int round = 0; round < 2; ++round) EXPECT_LT(burst(30'000) - before, 384 * kilobyte);
}

TEST_P(memory_stays_flat, over_pools_that_come_and_go) {
  const auto churn = [&](int pools) {
    for (int count = 0; count < pools; ++count) {
      auto pool = make_held();
      for (int index = 0; index < 100; ++index) pool.execute(work.task());
    }
    return heap::live_bytes.load();
  };
  const std::int64_t before = churn(3);
  EXPECT_LT(churn(30) - before, 16 * kilobyte);
}

TEST_P(memory_stays_flat, under_worker_churn) {
  auto pool = make(presets::elastic(2, 0s));
  const auto churn = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      pool.execute([&] { at_end_of_thread([&] { ++work.runs; }); });
      await([&] { return work.runs.exchange(0) == 1; });
    }
    return heap::live_bytes.load();
  };
  const std::int64_t before = churn(10);
  // The last thread may not have freed its own state yet.
  EXPECT_LT(churn(400) - before, kilobyte);
}

TEST_P(memory_stays_flat, over_threads_that_submit_from_their_last_destructors) {
  auto pool = make();
  const auto churn = [&](int threads) {
    for (int count = 0; count < threads; ++count) {
      background([&] {
        at_end_of_thread([&] { pool.submit(payload<112>()).get(); });
        if (count % 2 == 0) pool.submit(payload<112>()).get();
      }).join();
    }
    pool.wait_idle();
    return heap::live_bytes.load();
  };
  const std::int64_t before = churn(200);
  EXPECT_LT(churn(600) - before, 64 * kilobyte);
}

TEST_P(memory_stays_flat, over_tasks_that_are_cancelled_behind_one_that_waits) {
  auto pool = make_held();
  pool.execute(work.task());
  const auto churn = [&] {
    for (int count = 0; count < 30'000; ++count) pool.submit(work.task()).cancel();
  };
  EXPECT_LT(heap::growth_during(churn), 768 * kilobyte);
  pool.drain();
  EXPECT_EQ(work.runs, 1);
}

int leaves_below(const any_executor& pool, int depth) {
  if (depth == 0) return 1;
  future<int> children[3];
  for (auto& child : children) child = pool.submit([&] { return leaves_below(pool, depth - 1); });
  return children[1].get() + children[0].get() + children[2].get();
}

TEST_P(memory_stays_flat, over_a_tree_of_tasks_that_their_waiters_run) {
  for (const int workers : {1, 2}) {
    auto pool = make({.core_workers = workers});
    const auto count = [&] { on_worker(pool, [&] { EXPECT_EQ(leaves_below(pool, 9), 19'683); }); };
    EXPECT_LT(heap::growth_during(count), 768 * kilobyte);
  }
}

TEST_P(memory_stays_flat, jdk_6236036_over_timed_out_waits_on_a_pool) {
  auto pool = make_held({.queue_capacity = 1});
  const auto result = pool.submit(work.task());
  const std::int64_t before = heap::allocations;
  for (int count = 0; count < 10'000; ++count) {
    const timeout span = count % 100 == 0 ? 60us : 1ns;
    ASSERT_FALSE(result.wait_for(span) || pool.wait_idle(span) || pool.await_termination(span) ||
                 pool.try_execute_for(work.task(), span));
  }
  EXPECT_EQ(heap::allocations, before);
}

TEST_P(memory_stays_flat, jdk_6236036_over_a_million_timed_out_waits_on_an_empty_queue) {
  std::vector<queue_kind> kinds = verify::guests<queue_kind>;
  verify::for_each_backend([&]<template <class> class Queue>(std::string_view name) {
    if constexpr (Queue<task>::order != queue_order::own) {
      kinds.push_back({std::string(name), "", make_number_queue<Queue<element<1, 4, true>>>});
    }
  });
  const auto kind = std::ranges::find(kinds, GetParam(), &queue_kind::backend);
  if (kind == kinds.end()) return;
  const auto queue = kind->make(4);
  const std::int64_t before = heap::allocations;
  for (int count = 0; count < (sanitized ? 20'000 : 1'000'000); ++count) {
    ASSERT_FALSE(queue->pop(timeout(count % 10'000 == 0 ? 60us : 1ns)));
  }
  EXPECT_EQ(heap::allocations, before);
}

}  // namespace
}  // namespace heddle::contract
