// For a virtual machine on an AMD EPYC. Times are in nanoseconds.
#pragma once

namespace heddle::bench::model::cost {

// Estimated.
inline constexpr double access = 0.2;  // A hit, with its share of the other instructions.
inline constexpr unsigned accesses_in_flight = 64;  // How far a core runs ahead of a miss.
inline constexpr int lines_ahead = 8;               // How far its prefetcher does.

// Each was timed in a loop of its own.
inline constexpr double locked = 5.5;
inline constexpr double pause = 28;
inline constexpr double clock = 26;
inline constexpr double allocation = 25;  // Or a release.
inline constexpr double system_call = 220;
inline constexpr double context_switch = 1'300;
inline constexpr double wake_call = 9'000;     // For the waker, if the thread gets an idle core.
inline constexpr double idle_exit = 16'000;    // Until that core runs it.
inline constexpr double heavy_fence = 15'000;  // For the caller, if other threads are running.
inline constexpr double interrupt = 7'400;     // For each of those.

// Linux's defaults.
inline constexpr double timer_slack = 50'000;
inline constexpr double time_slice = 1'400'000;

}  // namespace heddle::bench::model::cost
