#pragma once

#include <utility>

#include <heddle/detail/pool/guest.hpp>

namespace heddle::detail {

HEDDLE_CORE void task_runner::enrol(participant& self) noexcept {
  if (self.is_counted) return;
  pool_lock lock(host_.mutex);
  host_.counts.enrol(lock, self);
}

HEDDLE_CORE void task_runner::run_watched(task& work, participant& self) noexcept {
  if (const auto error = observer_.run_plain(self, work, stop_token_)) hooks_.report(error);
}

HEDDLE_CORE void task_runner::run_watched(job& claimed, participant& self,
                                          job::reference given_up) noexcept {
  const auto body = [&] { claimed.run(token_for(self)); };
  std::exception_ptr error;
  if (claimed.is_carrier()) {
    self.begun.subtract();
    body();
  } else {
    error = observer_.run(self, body, claimed.detach_tag());
  }
  // What follows may be a waiter's own task, or whatever this one's end sets off.
  const bool has_sequel =
      given_up == job::no_reference || claimed.in_group() || claimed.has_listener();
  if (has_sequel) task_observer::note_gap(self);
  claimed.finish(std::move(error), given_up);
}

HEDDLE_CORE std::exception_ptr task_runner::run_watched(participant& self,
                                                        function_ref<void()> body,
                                                        task_tag tag) noexcept {
  std::exception_ptr error = observer_.run(self, body, std::move(tag));
  task_observer::note_gap(self);
  return error;
}

HEDDLE_CORE void task_runner::count_unrun(const job& claimed, cancel_reason reason) noexcept {
  if (!claimed.is_carrier()) host_.counts.count_unrun(reason);
}

// The job's entry is dead from now on, wherever it waits.
HEDDLE_CORE void task_runner::note_claim(job& claimed, participant* runner) noexcept {
  if (!claimed.is_local()) return queued_.note_dead(claimed);
  if (runner == nullptr) return host_.counts.count_local_drop();
  runner->local_tasks.subtract();
}

// False if that has ended the job, which `shutdown_now` had withdrawn.
inline bool task_runner::begin_for_waiter(job& claimed, participant& self) noexcept {
  if (claimed.was_withdrawn()) {
    finish_withdrawn(claimed);
    return false;
  }
  enrol(self);
  self.begun.add();
  note_claim(claimed, &self);
  return true;
}

HEDDLE_CORE void task_runner::run_for_waiter(job& claimed, participant& self) noexcept {
  if (!begin_for_waiter(claimed, self)) return;
  run_nested([&] { run_claimed(claimed, self, job::no_reference); },
             [&](std::exception_ptr error) {
               claimed.detach_tag();
               claimed.destroy_callable();
               self.failed.add();
               claimed.finish(std::move(error), job::no_reference);
             });
}

HEDDLE_CORE void task_runner::run_for_nested_waiter(job& claimed, participant& self) noexcept {
  if (begin_for_waiter(claimed, self)) run_claimed(claimed, self, job::no_reference);
}

HEDDLE_CORE void task_runner::run_for_submitter(task& work, participant& self) noexcept {
  enrol(self);
  self.begun.add();
  call_isolated([&] { run(work, self); });
  task_observer::note_gap(self);
}

HEDDLE_CORE std::exception_ptr task_runner::run_apart(function_ref<void()> run) noexcept {
  thread_context& waiter = this_context();
  if (!is_stack_deep(waiter)) {
    call_isolated(run);
    return nullptr;
  }
  return exception_of([&] {
    thread_starter::join(host_.threads.start([&] {
      thread_context& stand_in = this_context();
      stand_in.role = waiter.role;
      stand_in.task_base = stack_pointer();
      run();
      stand_in.role = {.worker_of = waiter.role.worker_of};
    }));
  });
}

HEDDLE_CORE bool task_runner::finish_cancelling(job& claimed, cancel_reason reason) noexcept {
  const guest visitor(host_.shared_from_this());
  claimed.hold();
  if (claimed.was_withdrawn()) {
    finish_withdrawn(claimed);
    return false;
  }
  note_claim(claimed, nullptr);
  drop_claimed(claimed, reason, job::no_reference);
  return true;
}

HEDDLE_CORE void task_runner::drop(task& work, cancel_reason reason) noexcept {
  job* const state = job_entry::unwrap(work);
  if (state == nullptr) {
    work.reset();
    host_.counts.count_unrun(reason);
  } else if (state->claim_or_release()) {
    drop_claimed(*state, reason, job::entry_reference);
  } else {
    queued_.discount_dead();
  }
}

HEDDLE_CORE void task_runner::drop_claimed(job& claimed, cancel_reason reason,
                                           job::reference given_up) noexcept {
  claimed.destroy_callable();
  count_unrun(claimed, reason);
  claimed.finish_unrun(reason, given_up);
}

// A group's member may refer to the caller's stack, so it is destroyed and not handed back.
HEDDLE_CORE void task_runner::finish_withdrawn(job& claimed) noexcept {
  if (claimed.in_group()) claimed.destroy_callable();
  count_unrun(claimed, cancel_reason::handed_back);
  claimed.finish_unrun(cancel_reason::handed_back, job::no_reference);
}

// Destructors and continuations may wait for running tasks, so they come after the stop request.
// They may also wait for other entries, which stay unclaimed so that they can finish those too.
HEDDLE_CORE void task_runner::hand_back(std::vector<task>& withdrawn) noexcept {
  for (task& entry : withdrawn) {
    job* const state = job_entry::peek(entry);
    if (state == nullptr) {
      if (!is_internal(entry)) host_.counts.count_unrun(cancel_reason::handed_back);
    } else if (!state->in_group() && !state->has_listener() && state->claim()) {
      finish_withdrawn(*state);
    }
  }
  request_stop();

  for (task& entry : withdrawn) {
    job* const state = job_entry::unwrap(entry);
    if (state == nullptr) {
      if (is_internal(entry)) drop(entry, cancel_reason::handed_back);
      continue;
    }
    if (state->claim()) finish_withdrawn(*state);
    if (state->in_group()) {
      state->release_entry();
    } else {
      state->wait_until(never);
      entry = task(handed_back_job(*state), entry.urgency());
    }
  }
  std::erase(withdrawn, nullptr);
  host_.local.drop_all();
}

}  // namespace heddle::detail
