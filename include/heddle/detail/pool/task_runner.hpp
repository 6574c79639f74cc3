// The ways in which an accepted task ends. In each, the callable is destroyed and the fate is
// counted before the future becomes ready.
#pragma once

#include <exception>
#include <stop_token>
#include <vector>

#include <heddle/detail/base/function_ref.hpp>
#include <heddle/detail/base/stack.hpp>
#include <heddle/detail/job/job_entry.hpp>
#include <heddle/detail/pool/backlog.hpp>
#include <heddle/detail/pool/hooks.hpp>
#include <heddle/detail/pool/observer.hpp>
#include <heddle/detail/pool/worker.hpp>

namespace heddle::detail {

class task_runner {
 public:
  task_runner(pool& host, hooks& callbacks, task_observer& observer, backlog& queued)
      : host_(host), hooks_(callbacks), observer_(observer), queued_(queued) {}

  const std::stop_token& stop_token() const noexcept { return stop_token_; }
  void request_stop() noexcept { stop_.request_stop(); }

  const std::stop_token& token_for(participant& self) const noexcept {
    return self.is_worker ? static_cast<worker&>(self).stop_token : stop_token_;
  }

  // The participant has counted the task as begun.
  void run(task& work, participant& self) noexcept {
    job* const state = job_entry::unwrap(work);
    if (state != nullptr && !state->claim_or_release()) [[unlikely]] {
      self.begun.subtract();
      return queued_.discount_dead();
    }
    self.doing.store(activity::running, std::memory_order_relaxed);
    if (state != nullptr) return run_claimed(*state, self, job::entry_reference);
    if (observer_.watches_runs()) [[unlikely]] {
      return run_watched(work, self);
    }
    if (const auto error = run_unwatched(self, [&] { work(stop_token_); })) [[unlikely]] {
      hooks_.report(error);
    }
  }

  void run_claimed(job& claimed, participant& self, job::reference given_up) noexcept {
    if (is_watched(claimed)) [[unlikely]] {
      return run_watched(claimed, self, given_up);
    }
    claimed.finish(run_unwatched(self, [&] { claimed.run(token_for(self)); }), given_up);
  }

  // These two count and watch a call that stands for the job or the task.
  template <class Body>
  std::exception_ptr run_body(job& claimed, participant& self, Body body) noexcept {
    if (is_watched(claimed)) [[unlikely]] {
      return run_watched(self, body, claimed.detach_tag());
    }
    return run_unwatched(self, body);
  }

  template <class Body>
  std::exception_ptr run_body(task& work, participant& self, Body body) noexcept {
    if (observer_.watches_runs()) [[unlikely]] {
      return run_watched(self, Body(body), tagged_task::detach(work));
    }
    return run_unwatched(self, body);
  }

  // For a waiter that is about to run a task on top of its own. If its stack is deep, `run` is
  // called on another thread, which stands in for it; if none can be started, `fail` is called.
  template <class Run, class Fail>
  void run_nested(const Run& run, const Fail& fail) noexcept {
    thread_context& context = this_context();
    if (context.run_isolated == nullptr && !is_stack_deep(context)) [[likely]] {
      run();
    } else if (std::exception_ptr error = run_apart(run)) {
      fail(std::move(error));
    }
  }

  void run_for_waiter(job& claimed, participant& self) noexcept;
  // The same inside `run_nested`, for a waiter that runs many.
  void run_for_nested_waiter(job& claimed, participant& self) noexcept;
  void run_for_submitter(task& work, participant& self) noexcept;
  // For a guest that is about to count a task.
  void enrol(participant& self) noexcept;

  bool finish_cancelling(job& claimed, cancel_reason reason) noexcept;
  void drop(task& work, cancel_reason reason) noexcept;
  void drop_claimed(job& claimed, cancel_reason reason, job::reference given_up) noexcept;

  // The rest of `shutdown_now`, for the entries that it has withdrawn. It leaves the user's tasks.
  void hand_back(std::vector<task>& withdrawn) noexcept;

 private:
  bool is_watched(const job& claimed) const noexcept {
    return claimed.is_carrier_or_tagged() || observer_.watches_runs();
  }

  template <class Body>
  static std::exception_ptr run_unwatched(participant& self, Body body) noexcept {
    std::exception_ptr error = exception_of(body);
    self.count_end(error);
    return error;
  }

  [[gnu::noinline]] void run_watched(task& work, participant& self) noexcept;
  [[gnu::noinline]] void run_watched(job& claimed, participant& self,
                                     job::reference given_up) noexcept;
  std::exception_ptr run_watched(participant& self, function_ref<void()> body,
                                 task_tag tag) noexcept;
  [[gnu::always_inline]] inline bool begin_for_waiter(job& claimed, participant& self) noexcept;
  void count_unrun(const job& claimed, cancel_reason reason) noexcept;
  std::exception_ptr run_apart(function_ref<void()> run) noexcept;
  void note_claim(job& claimed, participant* runner) noexcept;
  void finish_withdrawn(job& claimed) noexcept;

  pool& host_;
  hooks& hooks_;
  task_observer& observer_;
  backlog& queued_;
  std::stop_source stop_;
  const std::stop_token stop_token_ = stop_.get_token();
};

}  // namespace heddle::detail
