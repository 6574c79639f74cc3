#pragma once

#include <functional>
#include <string>

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <heddle/explore.hpp>

namespace heddle::explore {
namespace detail {

// Turns a failed expectation, on any thread of a run, into that run's failure.
class expectation_forwarder : public testing::ScopedFakeTestPartResultReporter {
 public:
  expectation_forwarder() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  void ReportTestPartResult(const testing::TestPartResult& part) override {
    if (part.failed()) fail(part.message());
  }
};

}  // namespace detail

// check() for the current GoogleTest test: EXPECT_TRUE(passes(settings, body)).
inline testing::AssertionResult passes(settings how, const std::function<void()>& body) {
  const auto& test = *testing::UnitTest::GetInstance()->current_test_info();
  if (how.name.empty()) how.name = std::string(test.test_suite_name()) + "." + test.name();
  how.quiet = true;
  const detail::expectation_forwarder forwarder;
  const result found = check(how, body);
  return testing::AssertionResult(found.passed()) << "\n" << found.report;
}

}  // namespace heddle::explore

// A test whose body is explored: HEDDLE_EXPLORE_TEST(queue, keeps_order, .runs = 5000) { ... }
// What follows the name initialises heddle::explore::settings.
#define HEDDLE_EXPLORE_TEST(suite, test, ...)                                       \
  static void heddle_explored_##suite##_##test();                                   \
  TEST(suite, test) {                                                               \
    EXPECT_TRUE(::heddle::explore::passes(::heddle::explore::settings{__VA_ARGS__}, \
                                          heddle_explored_##suite##_##test));       \
  }                                                                                 \
  static void heddle_explored_##suite##_##test()
