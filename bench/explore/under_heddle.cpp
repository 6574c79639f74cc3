// The ring test on std::atomic and std::thread, under the explorer's default mix.
#include <atomic>
#include <heddle/explore.hpp>
#include <thread>

#include "measure.hpp"

using std::memory_order_acquire;
using std::memory_order_relaxed;
using std::memory_order_release;

#include "ring.hpp"

struct standard_library {
  template <class T>
  using atomic = std::atomic<T>;
  template <class T>
  using plain = T;

  static unsigned& access(unsigned& item) { return item; }
  static void yield() { std::this_thread::yield(); }
  static void require(bool holds) {
    if (!holds) heddle::explore::fail("an item was lost");
  }
};

int main(int argc, char** argv) {
  return measure(argc, argv, [](unsigned long schedules, bool publishes) {
    const auto result = heddle::explore::check(
        {.runs = schedules, .workers = 1, .out = "", .quiet = true}, [publishes] {
          using test = ring_test<standard_library>;
          test ring;
          ring.prepare(publishes);
          std::thread threads[test::threads];
          for (unsigned i = 0; i < test::threads; ++i) {
            threads[i] = std::thread([&ring, i] { ring.run(i); });
          }
          for (auto& thread : threads) thread.join();
        });
    if (!result.passed()) std::fputs(result.report.c_str(), stderr);
    return result.passed() && result.schedules == schedules;
  });
}
