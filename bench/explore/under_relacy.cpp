// The ring test on Relacy's types, under its random scheduler, which is its default and fastest.
#include <iostream>

#include "measure.hpp"

// Last, because it makes macros of new, delete and the memory orders.
#include <relacy/relacy.hpp>

using rl::mo_acquire;
using rl::mo_relaxed;
using rl::mo_release;

#include "ring.hpp"

struct relacy_library {
  template <class T>
  using atomic = rl::atomic<T>;
  template <class T>
  using plain = rl::var<T>;

  static auto access(rl::var<unsigned>& item) { return item(RL_INFO); }
  static void yield() { rl::yield(1, RL_INFO); }
  static void require(bool holds) { RL_ASSERT(holds); }
};

struct suite : rl::test_suite<suite, ring_test<relacy_library>::threads> {
  static inline bool publishes = true;
  ring_test<relacy_library> ring;

  void before() { ring.prepare(publishes); }
  void thread(unsigned index) { ring.run(index); }
};

int main(int argc, char** argv) {
  return measure(argc, argv, [](unsigned long schedules, bool publishes) {
    suite::publishes = publishes;
    std::ostream discarded(nullptr);
    rl::test_params params;
    params.iteration_count = schedules;
    params.output_stream = &discarded;
    params.progress_stream = &discarded;
    const bool passed = rl::simulate<suite>(params);
    if (!passed) std::cerr << rl::test_result_str(params.test_result) << '\n';
    return passed && params.stop_iteration == schedules;
  });
}
