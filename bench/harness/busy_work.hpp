// Arithmetic of a known length. A loop that watched the clock would count time spent off the CPU
// as work done.
#pragma once

#include <cstdint>

namespace heddle::bench {

void do_busy_work(std::int64_t steps);

// Measured once, so that every contender gets the same task.
std::int64_t busy_steps_a_microsecond();

}  // namespace heddle::bench
