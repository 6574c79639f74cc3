// Counts what instrumented code does to memory. It stands in for ThreadSanitizer's runtime, and
// the threads are real.
#pragma once

#include <cstdint>

namespace heddle::bench {

// Every figure is for one task. A thread's writes to a line count once between two `end_task`s.
struct sharing_counts {
  double locked = 0;  // Instructions that x86-64 locks. A failed compare-and-swap is not counted.
  double shared_lines = 0;  // Writes that may have to take the line from another writer.

  // Of those, the writes to hot lines, by who shares them. One task in 20 writes a hot line.
  double hot_among_producers = 0;
  double hot_among_workers = 0;
  double hot_between_both = 0;
};

// From now on every thread but this one is observed, as a worker unless it says otherwise.
void start_observing();
void become_producer();
void end_task();

// The observed threads must have been joined before the count.
void stop_observing();
sharing_counts count_observed(std::int64_t tasks);

}  // namespace heddle::bench
