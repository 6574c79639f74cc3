#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include <heddle/detail/pool/pool.hpp>
#include <heddle/detail/pool/trace_buffer.hpp>

namespace heddle::detail {

HEDDLE_CORE task_observer::task_observer(pool& host, hooks& callbacks,
                                         const options& settings) noexcept
    : host_(host),
      hooks_(callbacks),
      has_metrics_(settings.metrics),
      reasons_(static_cast<std::uint8_t>((callbacks.surround_tasks() ? for_hooks : 0) |
                                         (has_metrics_ ? for_metrics : 0))) {}

HEDDLE_CORE void task_observer::set_reason(reason which, bool on) noexcept {
  if (on) {
    reasons_.fetch_or(which, std::memory_order_relaxed);
  } else {
    reasons_.fetch_and(static_cast<std::uint8_t>(~which), std::memory_order_relaxed);
  }
}

HEDDLE_CORE void task_observer::tag(task& work) const {
  if (job_entry::is_carrier(work) || is_internal(work)) return;
  task_tag made(times_tasks() ? clock::now() : never, copy_context());
  if (job* const state = job_entry::peek(work)) return state->attach_tag(std::move(made));
  tagged_task::attach(work, std::move(made));
}

template <class Body>
std::exception_ptr task_observer::watch(participant& self, const Body& body,
                                        task_tag& tag) noexcept {
  worker* const own = as_worker(&self);
  const deadline submitted = tag.submitted();
  const context_scope carried(tag.take_context(), host_.number());
  const bool is_hooked = hooks_.surround_tasks() && own != nullptr;
  if (is_hooked) hooks_.before_task();

  const bool is_timed = times_tasks();
  deadline start = own != nullptr ? std::exchange(own->meter.last_end, never) : never;
  if (is_timed) {
    start = start != never && submitted != never ? std::max(start, submitted) : clock::now();
  }
  std::exception_ptr error = exception_of(body);
  if (is_timed) {
    const deadline end = clock::now();
    record(self, submitted, start, end, static_cast<bool>(error));
    if (own != nullptr) own->meter.last_end = !is_hooked && !error ? end : never;
  }

  self.count_end(error);
  if (is_hooked) hooks_.after_task(error);
  return error;
}

HEDDLE_CORE std::exception_ptr task_observer::run_plain(participant& self, task& work,
                                                        const std::stop_token& stop) noexcept {
  task_tag tag = tagged_task::detach(work);
  return watch(self, [&] { work(stop); }, tag);
}

HEDDLE_CORE std::exception_ptr task_observer::run(participant& self, function_ref<void()> body,
                                                  task_tag tag) noexcept {
  return watch(self, body, tag);
}

HEDDLE_CORE void task_observer::record(participant& self, deadline submitted, deadline start,
                                       deadline end, bool has_failed) noexcept {
  worker* const own = as_worker(&self);
  if (has_metrics_ && own != nullptr) own->meter.record(submitted, start, end);
  if (own != nullptr && (reasons() & for_trace) == 0) return;

  const std::lock_guard lock(lock_);
  if (has_metrics_ && own == nullptr) guests_.record(submitted, start, end);
  if (trace_ == nullptr) return;
  const std::uintptr_t thread =
      own != nullptr ? own->index : reinterpret_cast<std::uintptr_t>(&this_context());
  trace_->add({submitted, start, end, thread, host_.number(), own != nullptr, has_failed});
}

HEDDLE_CORE void task_observer::retire(pool_lock& /*lock*/, const worker& self) noexcept {
  if (!has_metrics_) return;
  departed_.add(self.meter);
  departed_.busy += self.meter.busy.elapsed();
}

HEDDLE_CORE void task_observer::copy_into(const pool_lock& lock, statistics& now) const noexcept {
  if (!has_metrics_) return;
  totals all = departed_;
  all.add(guests_);
  for (const participant* each = host_.counts.first_participant(lock); each != nullptr;
       each = each->newer) {
    if (!each->is_worker) continue;
    const worker_meter& meter = static_cast<const worker*>(each)->meter;
    all.add(meter);
    all.busy += meter.busy.elapsed();
  }
  now.queue_wait = all.queue_wait;
  now.run_time = all.run_time;
  // A stopwatch that is read as it stops shows too much, and Prometheus takes a fall for a restart.
  now.busy_time = reported_busy_ = std::max(reported_busy_, all.busy);
}

HEDDLE_CORE bool task_observer::begin_trace(trace_buffer& buffer) noexcept {
  const std::lock_guard lock(lock_);
  if (trace_ != nullptr) return false;
  trace_ = &buffer;
  set_reason(for_trace, true);
  return true;
}

HEDDLE_CORE void task_observer::end_trace() noexcept {
  const std::lock_guard lock(lock_);
  trace_ = nullptr;
  set_reason(for_trace, false);
}

HEDDLE_CORE void task_observer::after_fork() noexcept {
  std::construct_at(&lock_);
  if (trace_ != nullptr) std::exchange(trace_, nullptr)->after_fork();
}

}  // namespace heddle::detail
