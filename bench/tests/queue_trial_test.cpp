#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <mutex>

#include "bench/bare_queue.hpp"
#include "bench/harness/catalogue.hpp"

namespace heddle::bench {
namespace {

enum class fault : std::uint8_t { none, loses, doubles, loses_and_doubles, starves };

fault planted = fault::none;
std::atomic<bool> was_full{false};

// It goes wrong once, at its second push, or else never serves its first consumer.
class faulty_queue {
 public:
  using value_type = unsigned;

  explicit faulty_queue(std::size_t capacity) : capacity_(capacity) {}

  bool try_push(unsigned item) {
    const std::lock_guard lock(mutex_);
    if (item == 0 || items_.size() >= capacity_ + (planted == fault::doubles ? 1 : 0)) std::abort();
    const fault now = ++pushes_ == 2 ? planted : fault::none;
    if (now == fault::loses_and_doubles) item = last_;
    if (now == fault::doubles) items_.push_back(item);
    if (now != fault::loses) items_.push_back(last_ = item);
    if (items_.size() == capacity_) was_full = true;
    return true;
  }

  struct consumer {
    explicit consumer(faulty_queue& source) : queue(source) {}

    bool try_pop(unsigned& item) {
      if (starved) return false;
      const std::lock_guard lock(queue.mutex_);
      if (queue.items_.empty()) return false;
      item = queue.items_.front();
      queue.items_.pop_front();
      return true;
    }

    faulty_queue& queue;
    bool starved = planted == fault::starves && queue.consumers_++ == 0;
  };

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::deque<unsigned> items_;
  unsigned last_ = 0;
  std::uint64_t pushes_ = 0;
  std::atomic<int> consumers_{0};
};

trial_figures trial_with(fault kind, const load& what, std::int64_t periods = 1) {
  planted = kind;
  return run_trial("faulty", what, queue_loops<faulty_queue>::make, periods);
}

std::vector<load> loads_of_two() { return queue_set({2}, 0, 2); }

// On a busy machine a short trial may end before the fault.
void expect_verdict(fault kind, const char* verdict) {
  for (const load& what : loads_of_two()) {
    const auto lengthen = [&] {
      for (int periods = 1; periods < 1000; periods *= 2) trial_with(kind, what, periods);
    };
    EXPECT_EXIT(lengthen(), testing::ExitedWithCode(1),
                what.name + "/faulty, the queue " + verdict);
  }
}

TEST(queue_trial, fails_on_a_lost_item) { expect_verdict(fault::loses, "lost 1 of"); }

TEST(queue_trial, fails_on_a_doubled_item) { expect_verdict(fault::doubles, "gave out more"); }

TEST(queue_trial, fails_when_a_doubled_item_hides_a_lost_one) {
  expect_verdict(fault::loses_and_doubles, "gave out other");
}

TEST(queue_trial, passes_a_sound_queue) {
  for (const load& what : queue_set({3}, 100, 2)) {
    EXPECT_LE(trial_with(fault::none, what).fairness_percent, 100) << what.name;
  }
}

TEST(queue_trial, a_starved_thread_makes_the_fairness_zero) {
  EXPECT_EQ(trial_with(fault::starves, loads_of_two().back()).fairness_percent, 0);
}

TEST(queue_trial, producers_stop_at_the_capacity) {
  const auto loads = loads_of_two();
  const load stream = *std::ranges::find(loads, job::queue_stream, &load::kind);
  was_full = false;
  for (int periods = 1; !was_full && periods < 1000; periods *= 2) {
    EXPECT_EQ(trial_with(fault::starves, stream, periods).items_a_second, 0);
  }
  EXPECT_TRUE(was_full);
}

TEST(queue_trial, the_threads_follow_a_large_machine) {
  const auto loads = catalogue(workload_set::queues, 96);
  for (const auto* name : {"pairs-1t", "pairs-64t", "pairs-96t", "mix-192t", "stream-48p48c",
                           "stream-1p95c", "stream-95p1c", "fairness-96t"}) {
    EXPECT_EQ(std::ranges::count(loads, name, &load::name), 1) << name;
  }
}

}  // namespace
}  // namespace heddle::bench
