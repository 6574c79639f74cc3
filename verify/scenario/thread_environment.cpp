#include "verify/scenario/thread_environment.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <thread>

namespace heddle::verify {
namespace {

// How often the other threads have gone to sleep, if all of them sleep now. Two equal answers mean
// that all slept at once in between.
std::optional<std::string> sleep_counts() {
  const std::string self = std::to_string(gettid());
  std::string counts;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (thread.path().filename() == self) continue;
    std::ifstream status(thread.path() / "status");
    bool sleeps = false;
    for (std::string line; std::getline(status, line);) {
      sleeps = sleeps || line.starts_with("State:\tS");
      if (line.starts_with("voluntary_ctxt_switches")) counts += line;
    }
    if (!sleeps) return std::nullopt;
  }
  return counts;
}

bool all_others_sleep() {
  const auto first = sleep_counts();
  return first && first == sleep_counts();
}

}  // namespace

void thread_environment::begin(const run_probe& run) {
  run_ = &run;
  progress_ = run.progress();
  progressed_at_ = std::chrono::steady_clock::now();
  idle_polls_ = 0;
  lined_up_.store(0, std::memory_order_relaxed);
}

// A thread takes longer to start than most scripts take to run.
void thread_environment::line_up(std::size_t threads) {
  lined_up_.fetch_add(1, std::memory_order_relaxed);
  while (lined_up_.load(std::memory_order_relaxed) < threads) std::this_thread::yield();
}

void thread_environment::await_rest(bool exact) {
  while (may_still_move() && (idle_polls_ == 0 || (exact && !all_others_sleep()))) {
  }
}

bool thread_environment::may_still_move() {
  // Sleeping leaves the CPUs to the scenario, and each wake-up preempts it at an arbitrary point.
  std::this_thread::sleep_for(std::chrono::microseconds(idle_polls_ < 100 ? 1 : 1000));
  const auto now = std::chrono::steady_clock::now();
  if (const std::uint64_t progress = run_->progress(); progress != progress_) {
    progress_ = progress;
    progressed_at_ = now;
    idle_polls_ = 0;
    return true;
  }
  // The count of polls keeps a process that was suspended from looking hung.
  return ++idle_polls_ < 200 || now - progressed_at_ < patience_;
}

}  // namespace heddle::verify
