// A pool in a process that forks, exits, ends its threads and runs out of memory.
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <list>

#include <heddle/limiter.hpp>
#include <heddle/promise.hpp>
#include <heddle/task_group.hpp>
#include <heddle/task_trace.hpp>

#include "verify/tests/contract/support/child_process.hpp"
#include "verify/tests/contract/support/fixture.hpp"

namespace heddle::contract {
namespace {

CONTRACT_SUITE(forked_child);

TEST_P(forked_child, finds_a_busy_pool_terminated_and_can_destroy_it) {
  std::optional<any_executor> pool = make({.on_full = rejection::block});
  auto finished = pool->submit([] { return 1; });
  finished.wait();
  const gate busy;
  auto running = pool->submit(busy.hold());
  auto queued = pool->submit(work.task());
  busy.await_arrivals(1);
  EXPECT_EQ(status_of_child([&] {
              EXPECT_EQ(pool->state(), run_state::terminated);
              EXPECT_THROWS(pool->execute([] {}), rejected(reject_reason::shut_down));
              EXPECT_FALSE(pool->try_execute([] {}));
              EXPECT_EQ(finished.get(), 1);
              EXPECT_THROWS(running.wait(), "logic_error");
              EXPECT_THROWS(queued.get(), "logic_error");
              EXPECT_EQ(parallel_reduce(*pool, 0, 10, 0, std::identity()), 45);
              EXPECT_TRUE(pool->wait_idle(1h) && pool->await_termination(1h));
              pool->shutdown_now();
              pool.reset();
              EXPECT_EQ(work.runs, 0);
            }),
            0);
  busy.open();
  EXPECT_EQ(queued.get(), 1);
}

TEST_P(forked_child, can_use_a_new_pool_whatever_the_parents_threads_were_doing) {
  if (sanitized) GTEST_SKIP() << "a sanitizer's own locks may be held across the fork";
  auto pool = make({.core_workers = 2});
  std::atomic<bool> done{false};
  const background churn([&] {
    while (!done) make().submit([&] { pool.submit([] {}).get(); }).get();
  });
  for (int round = 0; round < 10; ++round) {
    EXPECT_EQ(status_of_child([&] {
                EXPECT_FALSE(pool.try_execute([] {}));
                pool.stats();
                EXPECT_EQ(make().submit([] { return 2; }).get(), 2);
              }),
              0);
  }
  done = true;
}

// A new thread gets the stack of one that has stayed in the parent.
void overwrite_the_parents_stacks() {
  meeting all(8);
  std::list<background> threads;
  for (int count = 0; count < 8; ++count) {
    threads.emplace_back([&] {
      volatile char junk[64 << 10];
      for (volatile char& each : junk) each = 0x55;
      all();
    });
  }
}

TEST_P(forked_child, forgets_the_threads_that_ran_slept_or_waited_in_the_pool) {
  if (sanitized) GTEST_SKIP() << "ThreadSanitizer starts no thread in such a child";
  auto busy = make_held(
      {.core_workers = 0, .max_workers = 1, .queue_capacity = 1, .on_full = rejection::block});
  busy.execute(busy.busy.hold());
  busy.busy.await_arrivals(1);
  busy.execute([] {});
  auto idle = make({.core_workers = 0, .max_workers = 1, .queue_capacity = 4});
  idle.submit_after(0s, [] {}).wait();
  idle.wait_idle();
  const background submitter([&] { busy.execute([] {}); });
  const background idle_waiter([&] { busy.wait_idle(); });
  const background end_waiter([&] { idle.await_termination(); });
  EXPECT_TRUE(submitter.blocks() && idle_waiter.blocks() && end_waiter.blocks());

  EXPECT_EQ(status_of_child([&] {
              overwrite_the_parents_stacks();
              for (any_executor* pool : std::initializer_list<any_executor*>{&busy, &idle}) {
                pool->resize(0, 2);
                pool->set_keep_alive(1s);
                pool->set_on_full(rejection::abort);
                EXPECT_FALSE(pool->try_execute([] {}));
                const statistics now = pool->stats();
                EXPECT_EQ(now.workers + now.idle + now.active + now.queued, 0U);
                pool->shutdown();
                pool->shutdown_now();
                static_cast<void>(any_executor(std::move(*pool)));
              }
            }),
            0);
  busy.busy.open();
  idle.shutdown();
}

future<limiter::permit> take_permit(limiter slots) { co_return co_await slots.acquire(); }

// Their locks may belong to threads that are gone.
TEST_P(forked_child, leaves_the_work_of_groups_and_limiters_to_the_parent) {
  auto pool = make_held({.on_full = rejection::discard});
  task_group ended(pool);
  promise<void> failed;
  failed.set_exception(std::make_exception_ptr(std::runtime_error("the parent's")));
  ended.add(failed.get_future());
  std::optional<task_group> group(std::in_place, pool);
  std::optional<limiter> one(std::in_place, pool, 1);
  limiter::permit held = take_permit(*one).get();
  group->run(work.task());
  auto in_line = one->submit(work.task());
  EXPECT_EQ(status_of_child([&] {
              EXPECT_THROWS(group->run([] {}), rejected(reject_reason::shut_down));
              EXPECT_THROWS(group->add(promise<int>().get_future()),
                            rejected(reject_reason::shut_down));
              group->cancel();
              EXPECT_THROWS(group->wait(), "logic_error");
              group.reset();
              one.reset();
              held.release();
              EXPECT_EQ(work.alive, 2);
              ended.wait();
              EXPECT_TRUE(in_line.cancel());
            }),
            0);
  held.release();
  pool.drain();
  EXPECT_EQ(work.runs, 2);
  EXPECT_THROWS(ended.wait(), "the parent's");
}

TEST(forked_child_of_a_traced_pool, can_read_and_destroy_the_trace) {
  if (sanitized) GTEST_SKIP() << "a sanitizer's own locks may be held across the fork";
  executor<> pool({.core_workers = 2, .queue_capacity = 4096, .on_full = rejection::block});
  std::optional<task_trace> trace(std::in_place, 16, pool);
  std::atomic<bool> done{false};
  const background churn([&] {
    while (!done) pool.execute([] {});
  });
  for (int round = 0; round < 4 * race_rounds && !HasFailure(); ++round) {
    EXPECT_EQ(status_of_child([&] {
                expect_mention(trace->json(), "traceEvents");
                trace.reset();
              }),
              0);
  }
  done = true;
}

TEST_P(forked_child, of_a_task_can_destroy_the_pool_that_ran_it) {
  std::optional<any_executor> pool = make();
  on_worker(*pool, [&] {
    EXPECT_EQ(status_of_child([&] {
                EXPECT_THROWS(pool->execute([] {}), rejected(reject_reason::shut_down));
                pool.reset();
              }),
              0);
  });
}

// The child has no other thread, so it exits when the worker leaves.
TEST_P(forked_child, of_a_task_runs_no_other_task_and_starts_no_thread) {
  if (sanitized) GTEST_SKIP() << "LeakSanitizer reports what the parent's threads held";
  for (const bool exits_thread : {false, true}) {
    const pid_t parent = getpid();
    const auto refuse_child = [parent] {
      if (getpid() != parent) _exit(1);
    };
    auto pool = make_held({.thread_factory = factory_with([&](int) { refuse_child(); })});
    auto child = pool.submit([&] {
      const pid_t forked = fork_child();
      if (forked == 0 && exits_thread) pthread_exit(nullptr);
      return forked;
    });
    pool.execute(refuse_child);
    pool.drain();
    EXPECT_EQ(status_of(child.get()), 0);
  }
}

TEST_P(forked_child, of_a_strands_task_leaves_the_next_to_the_parent) {
  if (sanitized) GTEST_SKIP() << "LeakSanitizer reports what the parent's threads held";
  auto pool = make_held({.on_error = [](const std::exception_ptr&) { _exit(1); }});
  strand in_order(pool);
  pid_t child = -1;
  in_order.execute([&] { child = fork_child(); });
  in_order.execute(work.task());
  pool.drain();
  EXPECT_EQ(status_of(child), 0);
  EXPECT_EQ(work.runs, 1);
}

// Its n-th move waits at the gate.
struct slow_to_move {
  slow_to_move(int& moves, const gate& at) : moves_left(&moves), where(&at) {}
  slow_to_move(slow_to_move&& other) noexcept : moves_left(other.moves_left), where(other.where) {
    if (--*moves_left == 0) where->hold()();
  }
  void operator()() const {}

  int* moves_left;
  const gate* where;
};

// Some backends move a task under their lock, which nobody in the child will release.
TEST(forked_child_of_a_submitter, can_shut_the_pool_down_in_the_middle_of_a_push) {
  for (const std::string& backend : verify::backend_names()) {
    held_pool pool(verify::make_executor(backend, {.core_workers = 1, .queue_capacity = 4}), 1);
    int moves_left = 2;  // into the task, and into the queue
    const gate moving;
    background submitter([&] { pool.execute(slow_to_move(moves_left, moving)); });
    moving.await_arrivals(1);
    EXPECT_EQ(status_of_child([&] {
                pool.shutdown();
                EXPECT_TRUE(pool.shutdown_now().empty());
              }),
              0);
    moving.open();
    submitter.join();
    pool.drain();
  }
}

class exiting : public on_backend {
 protected:
  void SetUp() override {
    if (sanitized) GTEST_SKIP() << "a sanitizer objects to the threads that an exit leaves";
  }
};
ON_EVERY_BACKEND(exiting);

TEST_P(exiting, from_a_worker_ends_the_process_although_another_static_pool_is_stoppable) {
  EXPECT_EQ(status_of_child([&] {
              static const any_executor first = make();
              static const any_executor second = make({.core_workers = 2});
              first.execute(stoppable{&started});
              second.execute(stoppable{&started});
              await([&] { return started == 2; });
              second.submit([] { std::exit(7); }).wait();
            }),
            7);
}

TEST_P(exiting, from_the_start_routine_of_a_plain_thread_ends_a_static_group_and_its_pool) {
  EXPECT_EQ(status_of_child([&] {
              static any_executor pool = make({.core_workers = 2});
              static task_group group(pool);
              pool.execute(stoppable{&started});
              static std::atomic<pid_t> exiter{0};
              group.run([&](const std::stop_token& stop) {
                stoppable{&started}(stop);
                await([] { return is_asleep(exiter); });
              });
              await([&] { return started == 2; });
              const auto routine = [](void*) -> void* {
                exiter = gettid();
                std::exit(7);
              };
              pthread_t thread{};
              pthread_create(&thread, nullptr, routine, nullptr);
              pthread_join(thread, nullptr);
            }),
            7);
}

TEST_P(exiting, lets_the_tasks_of_a_static_pool_finish) {
  EXPECT_EQ(status_of_child([&] {
              static const when_destroyed last([&] { _exit(work.runs); });
              static const any_executor pool = make();
              pool.execute(stoppable{&started});
              for (int count = 0; count < 9; ++count) pool.execute(work.task());
              std::exit(0);
            }),
            9);
}

// It takes the second of patience, so it runs on one backend.
TEST(exit_on_a_worker, ends_the_process_although_another_static_pool_waits_for_that_task) {
  if (sanitized) GTEST_SKIP() << "a sanitizer objects to the threads that an exit leaves";
  EXPECT_EQ(status_of_child([] {
              static const any_executor inner = verify::make_executor(verify::default_backend, {});
              static const any_executor outer = verify::make_executor(verify::default_backend, {});
              on_worker(outer, [] { on_worker(inner, [] { std::exit(7); }); });
            }),
            7);
}

CONTRACT_SUITE(ended_thread);

void end_thread() { pthread_exit(nullptr); }

TEST_P(ended_thread, fails_its_task_and_the_worker_goes_on_with_another) {
  error_log errors;
  auto pool = make({.on_error = errors.hook()});
  auto first = pool.submit([&, counted = work.task()] {
    at_end_of_thread([&] { ++started; });
    end_thread();
  });
  pool.execute(end_thread);
  EXPECT_THROWS(first.get(), "thread_exit_error");
  EXPECT_EQ(pool.submit(work.task()).get(), 1);
  await([&] { return started == 1; });
  pool.wait_idle();
  EXPECT_EQ(errors.take(), "thread_exit_error ");
  expect_counts(pool.stats(), "completed 1, failed 2");
  EXPECT_EQ(pool.stats().largest_workers, 1U);
}

TEST_P(ended_thread, by_a_cancellation_fails_its_task) {
  if (sanitized) GTEST_SKIP() << "ASan does not clear the frames that a cancellation unwinds";
  auto pool = make();
  auto result = pool.submit([] {
    pthread_cancel(pthread_self());
    pthread_testcancel();
  });
  EXPECT_THROWS(result.get(), "thread_exit_error");
  EXPECT_EQ(pool.submit(work.task()).get(), 1);
}

TEST_P(ended_thread, inside_a_wait_a_group_or_a_continuation_fails_just_that) {
  auto pool = make();
  on_worker(pool, [&] {
    EXPECT_THROWS(pool.submit(end_thread).get(), "thread_exit_error");
    EXPECT_THROWS(pool.submit([] {}).then(end_thread).get(), "thread_exit_error");
    task_group group(pool);
    group.run(end_thread);
    EXPECT_THROWS(group.wait(), "thread_exit_error");
  });
  EXPECT_EQ(pool.submit(work.task()).get(), 1);
}

TEST_P(ended_thread, strands_no_task_although_no_other_can_start) {
  auto pool = make_held({.thread_factory = factory_limited_to(1)});
  auto ended = pool.submit(end_thread);
  auto next = pool.submit(work.task());
  pool.busy.open();
  EXPECT_THROWS(ended.get(), "thread_exit_error");
  EXPECT_EQ(next.get(), 1);
}

TEST_P(ended_thread, of_a_caller_that_runs_the_task_ends_that_caller) {
  error_log errors;
  auto pool = make_full(rejection::caller_runs, {.on_error = errors.hook()});
  std::thread([&] {
    pool.execute(end_thread);
    ++started;
  }).join();
  pool.drain();
  EXPECT_EQ(started, 0);
  expect_counts(pool.stats(), "completed 1, failed 1");
}

std::string traits_of_this_thread() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return "cpus " + std::to_string(CPU_COUNT(&cpus)) + ", masks " +
         std::to_string(sigismember(&blocked, SIGUSR1)) + ", rounds " +
         std::to_string(std::fegetround());
}

void become_peculiar() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::fesetround(FE_UPWARD);
}

int niceness() { return getpriority(PRIO_PROCESS, static_cast<id_t>(gettid())); }

CONTRACT_SUITE(thread_traits);

TEST_P(thread_traits, of_a_worker_are_not_those_of_the_first_submitter) {
  auto pool = make();
  background([&, builder = traits_of_this_thread()] {
    become_peculiar();
    const std::string own = traits_of_this_thread();
    EXPECT_EQ(pool.submit(traits_of_this_thread).get(), builder);
    EXPECT_EQ(traits_of_this_thread(), own);
  }).join();
}

TEST_P(thread_traits, of_a_worker_are_those_of_the_builder) {
  std::optional<any_executor> pool;
  std::string builder;
  int nice = 0;
  background([&] {
    become_peculiar();
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness() + 1);
    builder = traits_of_this_thread();
    nice = niceness();
    pool = make();
  }).join();
  EXPECT_EQ(pool->submit(traits_of_this_thread).get(), builder);
  EXPECT_EQ(pool->submit(niceness).get(), nice);
}

TEST_P(thread_traits, that_the_factory_sets_stay) {
  auto pool = make({.thread_factory = [](std::function<void()> body) {
    return std::thread([work = std::move(body)] {
      std::fesetround(FE_DOWNWARD);
      work();
    });
  }});
  EXPECT_EQ(pool.submit([] { return std::fegetround(); }).get(), FE_DOWNWARD);
}

CONTRACT_SUITE(out_of_memory);

// Until `malloc` has nothing left of any size.
void use_up_memory() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_AS, &none);
  for (std::size_t size = 1 << 20; size != 0; size -= size > 2048 ? size / 2 : 8) {
    while (void* volatile block = std::malloc(size)) static_cast<void>(block);
  }
}

TEST_P(out_of_memory, aborts_neither_a_new_submitter_nor_a_worker_and_loses_no_task) {
  if (sanitized) GTEST_SKIP() << "a sanitizer needs address space of its own";
  EXPECT_EQ(status_of_child([&] {
              auto pool = make_held({.core_workers = 2});
              int accepted = 0;
              for (; accepted < 300; ++accepted) pool.submit(work.task());
              background([&] {
                use_up_memory();
                const auto submit = [&] { pool.submit(work.task()); };
                while (accepted < 900 && !detail::exception_of(submit)) ++accepted;
                pool.drain();
                _exit(work.runs == accepted ? 7 : 1);
              }).join();
            }),
            7);
}

}  // namespace
}  // namespace heddle::contract
