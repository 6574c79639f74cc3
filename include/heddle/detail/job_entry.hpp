// The callables that stand for a job inside a task.
#pragma once

#include <exception>
#include <stop_token>
#include <utility>

#include <heddle/detail/job.hpp>
#include <heddle/detail/scope_exit.hpp>
#include <heddle/task.hpp>

namespace heddle::detail {

template <class Call>
std::exception_ptr exception_of(Call&& call) noexcept {
  try {
    call();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

// A job that no pool accounts for. Running or dropping it completes the future.
class loose_job {
 public:
  explicit loose_job(job& state) noexcept : job_(&state) {}
  loose_job(loose_job&& other) noexcept : job_(other.release()) {}

  ~loose_job() {
    if (job_ != nullptr) discard(*job_);
  }

  void operator()(const std::stop_token& stop) { run(*release(), stop); }

  job* release() noexcept { return std::exchange(job_, nullptr); }

 private:
  // fates.hpp
  static void run(job& state, const std::stop_token& stop) noexcept;
  static void discard(job& state) noexcept;

  job* job_;
};

// A job on its way through its own pool, which unwraps it in order to count its fate.
class job_entry : public loose_job {
 public:
  // `upcoming` is probably a job some way behind in the queue, which the worker will claim next.
  explicit job_entry(job& state, const void* upcoming = nullptr) noexcept
      : loose_job(state), upcoming_(upcoming) {}

  // Empties the task and returns its job, with the entry's reference; null for any other task.
  static job* unwrap(task& entry) noexcept;

 private:
  const void* upcoming_;
};

template <>
inline constexpr bool moves_as_bytes<job_entry> = true;

inline job* job_entry::unwrap(task& entry) noexcept {
  if (!entry.operations_->is_job_entry) [[likely]] {
    return nullptr;
  }
  entry.operations_ = nullptr;
  job_entry& found = task::handler<job_entry>::at(entry.storage_);
  if (found.upcoming_ != nullptr) prefetch_for_write(found.upcoming_);
  return found.release();
}

// The callable of a job whose future has been cancelled: it runs as a plain task would.
class handed_back_job {
 public:
  explicit handed_back_job(job& state) noexcept : job_(&state) {}
  handed_back_job(handed_back_job&& other) noexcept : job_(std::exchange(other.job_, nullptr)) {}

  ~handed_back_job() {
    if (job_ == nullptr) return;
    job_->destroy_callable();
    job_->release(job::entry_reference);
  }

  void operator()(const std::stop_token& stop) {
    job* state = std::exchange(job_, nullptr);
    const scope_exit release([state] {
      state->destroy_result();
      state->release(job::entry_reference);
    });
    state->run(stop);
  }

 private:
  job* job_;
};

}  // namespace heddle::detail
