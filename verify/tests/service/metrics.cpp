#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <set>
#include <sstream>

#include <nlohmann/json.hpp>

#include <heddle/executor.hpp>
#include <heddle/limiter.hpp>
#include <heddle/prometheus.hpp>
#include <heddle/task_group.hpp>
#include <heddle/task_trace.hpp>

#include "verify/tests/contract/allocation/heap.hpp"
#include "verify/tests/features/support.hpp"

namespace heddle::contract {
namespace {

CONTRACT_SUITE(metrics);

static_assert(histogram::bucket_of(-1ns) == 0 && histogram::bucket_of(128ns) == 0 &&
              histogram::bucket_of(129ns) == 1 && histogram::bucket_of(256ns) == 1 &&
              histogram::bucket_of(137s) == 30 && histogram::bucket_of(138s) == 31 &&
              histogram::bucket_of(std::chrono::nanoseconds::max()) == 31);
static_assert(histogram{}.quantile(0.5) == 0ns && histogram{{0, 99, 0, 1}}.quantile(0) == 256ns &&
              histogram{{0, 99, 0, 1}}.quantile(0.99) == 256ns &&
              histogram{{0, 99, 0, 1}}.quantile(1) == 1024ns);

TEST_P(metrics, are_empty_unless_asked_for) {
  auto pool = make();
  pool.submit(answer).wait();
  const statistics now = pool.stats();
  EXPECT_TRUE(now.queue_wait == histogram{} && now.run_time == histogram{} && now.busy_time == 0s);
  EXPECT_EQ(prometheus_text(pool).find("seconds"), std::string::npos);
}

TEST_P(metrics, count_every_kind_of_task_once_also_when_the_workers_have_left) {
  auto pool = make({.keep_alive = 0s, .core_timeout = true, .metrics = true});
  pool.execute([] {});
  pool.execute(work.task());
  pool.execute(
      [large = std::array<char, 48>{}, counted = work.task()] { return counted() + large[0]; });
  EXPECT_OUTCOME(pool.submit(fail), "failure");
  pool.try_execute(work.task());
  pool.invoke_all(calls{answer, answer});
  strand(pool).execute(work.task());
  strand(pool).submit(answer).wait();
  on_worker(pool, [&] {
    pool.submit(answer).wait();
    task_group group(pool);
    group.run(work.task());
  });
  await_workers(pool, 0);
  const statistics now = pool.stats();
  expect_counts(now, "completed 11, failed 1");
  EXPECT_TRUE(now.queue_wait.count() == 12 && now.run_time.count() == 12 && work.runs == 5);
  EXPECT_GT(now.busy_time, 0s);
}

TEST_P(metrics, tell_waiting_from_running_and_from_idling) {
  auto pool = make_held({.metrics = true});
  pool.execute([] {});
  spin_for(2ms);
  EXPECT_GE(pool.stats().busy_time, 2ms) << "a task that is still running counts";
  pool.drain();
  const statistics before = pool.stats();
  EXPECT_TRUE(before.queue_wait.quantile(1) >= 2ms && before.queue_wait.sum >= 2ms);
  EXPECT_TRUE(before.run_time.quantile(1) >= 2ms && before.run_time.sum <= before.busy_time);

  spin_for(2ms);
  EXPECT_EQ(pool.stats().busy_time, before.busy_time);
  const auto start = std::chrono::steady_clock::now();
  pool.execute([] {});
  pool.wait_idle();
  const auto taken = std::chrono::steady_clock::now() - start;
  EXPECT_LE(pool.stats().run_time.sum - before.run_time.sum, taken);
}

TEST_P(metrics, leave_a_refused_task_whole_and_count_one_that_its_submitter_runs) {
  auto pool = make_full(rejection::caller_runs, {.metrics = true});
  task refused(
      [large = std::array<char, 40>{}, counted = work.task()] { return counted() + large[0]; },
      priority{7});
  // NOLINTBEGIN(bugprone-use-after-move): a task that is refused stays
  for (int count = 0; count < 3; ++count) EXPECT_FALSE(pool.try_execute(std::move(refused)));
  EXPECT_EQ(refused.urgency(), priority{7});
  pool.execute(std::move(refused));
  // NOLINTEND(bugprone-use-after-move)
  EXPECT_TRUE(work.runs == 1 && pool.stats().run_time.count() == 1);
}

TEST_P(metrics, prometheus_text_has_each_metric_once_and_tells_namesakes_apart) {
  auto first = make({.name = "a\"b\\c\nd\xff", .metrics = true});
  const std::vector<any_executor> twins{make({.name = "io"}), make({.name = "io"}), first};
  first.submit(answer).wait();
  const std::string text = prometheus_text(first, twins);
  const std::string label = R"({pool="a\"b\\c\nd)"
                            "\xef\xbf\xbd\"";
  expect_mention(text, "heddle_tasks_total" + label + ",fate=\"completed\"} 1\n");
  expect_mention(text, "heddle_run_seconds_bucket" + label + ",le=\"0.000000128\"} ");
  expect_mention(text, "heddle_run_seconds_bucket" + label + ",le=\"+Inf\"} 1\n");
  expect_mention(text, "heddle_workers{pool=\"io\"} 0\nheddle_workers{pool=\"io-");
  std::set<std::string> seen;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_TRUE(seen.insert(line.substr(0, line.rfind(' '))).second) << line;
  }
}

TEST_P(metrics, prometheus_text_has_every_count) {
  auto pool = make({.queue_capacity = 6, .name = "p"});
  const auto repeat = [](int times, const std::function<void()>& call) {
    for (int count = 0; count < times; ++count) call();
  };
  repeat(1, [&] { pool.submit(answer).wait(); });
  repeat(2, [&] { EXPECT_OUTCOME(pool.submit(fail), "failure"); });
  const held_pool held(pool, 1);
  repeat(3, [&] { pool.submit(answer).cancel(); });
  repeat(6, [&] { pool.execute([] {}); });
  repeat(4, [&] { EXPECT_THROWS(pool.execute([] {}), rejected(reject_reason::full)); });
  pool.set_on_full(rejection::discard);
  repeat(5, [&] { pool.execute([] {}); });
  const std::string when_full = prometheus_text(pool);
  for (const char* line :
       {R"(workers{pool="p"} 1)", R"(workers_largest{pool="p"} 1)", R"(workers_idle{pool="p"} 0)",
        R"(tasks_active{pool="p"} 1)", R"(tasks_queued{pool="p"} 6)",
        R"(hook_errors_total{pool="p"} 0)", R"(failed_starts_total{pool="p"} 0)"}) {
    expect_mention(when_full, std::string("\nheddle_") + line + '\n');
  }

  pool.shutdown_now();
  expect_mention(prometheus_text(pool), R"(
# TYPE heddle_tasks_total counter
heddle_tasks_total{pool="p",fate="completed"} 1
heddle_tasks_total{pool="p",fate="failed"} 2
heddle_tasks_total{pool="p",fate="rejected"} 4
heddle_tasks_total{pool="p",fate="discarded"} 5
heddle_tasks_total{pool="p",fate="cancelled"} 3
heddle_tasks_total{pool="p",fate="handed_back"} 6
)");
}

bool promtool_accepts(const std::string& text) {
  std::FILE* const input = popen("promtool check metrics", "w");
  std::fputs(text.c_str(), input);
  return pclose(input) == 0;
}

TEST(prometheus, promtool_accepts_any_name) {
  if (std::system("command -v promtool >/dev/null") != 0) GTEST_SKIP() << "there is no promtool";
  std::string every_byte(256, '\0');
  std::iota(every_byte.begin(), every_byte.end(), '\0');
  executor<> odd({.name = every_byte + "\xf0\x9f\xa7\xb5\xe0\x80\x80\xf0\x9f", .metrics = true});
  const executor<> plain;
  odd.submit(answer).wait();
  EXPECT_TRUE(promtool_accepts(prometheus_text(odd, plain)));
  EXPECT_FALSE(promtool_accepts(prometheus_text(odd) + prometheus_text(plain)));
}

// The tasks' names, after those of the pools and threads.
std::string summary_of(const task_trace& trace) {
  std::string summary;
  const nlohmann::json file = nlohmann::json::parse(trace.json());
  for (const nlohmann::json& event : file.at("traceEvents")) {
    const bool is_task = event.at("ph") == "X";
    summary += (is_task ? event : event.at("args")).at("name").get<std::string>() + ';';
    if (is_task) {
      EXPECT_GE(event.at("args").at("queue_wait_us").get<double>(), 0);
    }
  }
  return summary;
}

TEST_P(metrics, a_trace_has_the_last_tasks_of_its_own_time) {
  auto pool = make({.name = "\"\t\xc3\xa9\xed\xa0\x80"});
  auto other = make({.name = "other"});
  pool.submit(answer).wait();
  {
    const task_trace trace(pool, other);
    auto untraced = make();
    EXPECT_THROWS(task_trace(untraced, pool), "logic_error");
    EXPECT_THROWS(task_trace(0, untraced), "invalid_argument");
    const task_trace fine(untraced);
    pool.submit(answer).wait();
    EXPECT_OUTCOME(other.submit(fail), "failure");
    EXPECT_EQ(summary_of(trace),
              "\"\ufffd\u00e9\ufffd\ufffd\ufffd;other;worker 0;task;worker 0;failed task;");
  }
  const task_trace two(2, other);
  for (int count = 0; count < 4; ++count) other.submit(answer).wait();
  EXPECT_OUTCOME(other.submit(fail), "failure");
  EXPECT_EQ(summary_of(two), "other;worker 0;task;failed task;");
}

// A worker could not report that it had no memory for one more.
TEST_P(metrics, a_trace_takes_all_its_memory_at_the_start) {
  auto pool = make();
  const std::int64_t before = heap::live_bytes;
  const task_trace trace(10'000, pool);
  EXPECT_GT(heap::live_bytes - before, 10'000 * std::int64_t{sizeof(detail::traced_task)} - 1024);
}

}  // namespace
}  // namespace heddle::contract
