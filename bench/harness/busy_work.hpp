// Arithmetic of a known length. A loop that watched the clock would count time spent off the CPU
// as work done.
#pragma once

#include <cstdint>

namespace heddle::bench {

void do_busy_work(std::int64_t steps);

// The steps that take so long. Calibrated once, so that every contender gets the same task.
std::int64_t busy_steps(std::int64_t nanoseconds);

}  // namespace heddle::bench
