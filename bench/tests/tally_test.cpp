#include "bench/harness/tally.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <thread>

namespace heddle::bench {
namespace {

[[noreturn]] void expect_and_run(int expected, int run) {
  {
    tally done(std::chrono::milliseconds(1));
    for (int i = 0; i < run; ++i) std::thread(count_task).join();
    done.await(expected);
  }
  std::_Exit(0);
}

TEST(tally, keeps_the_counts_of_threads_that_ended) {
  EXPECT_EXIT(expect_and_run(3, 3), testing::ExitedWithCode(0), "");
}

TEST(tally, fails_on_a_lost_task) {
  EXPECT_EXIT(expect_and_run(3, 2), testing::ExitedWithCode(1), "ran 1 fewer");
}

TEST(tally, fails_on_a_task_that_ran_twice) {
  EXPECT_EXIT(expect_and_run(3, 4), testing::ExitedWithCode(1), "ran 1 more");
}

}  // namespace
}  // namespace heddle::bench
