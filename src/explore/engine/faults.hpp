#pragma once

namespace heddle::explore::runtime {

// Turns fatal signals and std::terminate into failures of the run, and starts the watchdog for a
// program that blocks or loops where the explorer cannot see it.
void catch_faults();

}  // namespace heddle::explore::runtime
