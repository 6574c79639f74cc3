#pragma once

#include <mutex>
#include <utility>

#include <heddle/detail/compose/group.hpp>
#include <heddle/detail/pool/guest.hpp>

namespace heddle::detail {

// The group's owner is in the right branch already.
inline void task_member::call(const std::stop_token& pool_stop) {
  member_scope held(*this);
  const participant* const self = pool_scope::find(home->host_);
  if (self == nullptr || self == home->owner_) return work(pool_stop);
  pool& host = *home->host_;
  branch own(host, home->helpers_, home->lane_ != nullptr ? home->scope : branch::current(host));
  held.own_branch = &own;
  work(pool_stop);
}

inline void member::ran(std::exception_ptr&& error, pool_number origin) noexcept {
  if (home != nullptr) {
    if (error) home->record(std::move(error));
    home->count_end();
  } else if (error) {
    report_unseen(origin, error);
  }
}

HEDDLE_CORE void queued_member::call_work(const std::stop_token& pool_stop) { call(pool_stop); }
HEDDLE_CORE void queued_member::end() noexcept { ran(take_error(), origin()); }

HEDDLE_CORE void member::dropped(cancel_reason reason) noexcept {
  if (home == nullptr) return;
  if (reason != cancel_reason::cancelled) {
    const std::lock_guard guard(home->lock_);
    if (!home->dropped_) home->dropped_ = reason;
  }
  home->count_end();
}

inline void local_member::count_begun(participant& self) noexcept {
  if (!self.is_worker) home->host_->runner.enrol(self);
  self.local_tasks.subtract();
  self.begun.add();
}

// Its caller has made sure of room on the stack.
[[gnu::flatten]] HEDDLE_CORE void local_member::run_and_end(participant& self) noexcept {
  pool& host = *home->host_;
  task_runner& runner = host.runner;
  count_begun(self);
  ran(runner.run_body(work, self, [&] { call(runner.token_for(self)); }), host.number());
  delete this;
}

HEDDLE_CORE void local_member::fail_and_end(participant& self, std::exception_ptr error) noexcept {
  const pool_number origin = home->origin_;
  count_begun(self);
  destroy_work();
  self.failed.add();
  ran(std::move(error), origin);
  delete this;
}

HEDDLE_CORE void local_member::drop_and_end(cancel_reason reason) noexcept {
  pool& host = *home->host_;
  const guest visitor(host.shared_from_this());
  destroy_work();
  host.counts.count_local_drop();
  host.counts.count_unrun(reason);
  dropped(reason);
  delete this;
}

HEDDLE_CORE void future_member::adopt(std::unique_ptr<future_member> self, job_ref<> started,
                                      group* parent) noexcept {
  if (!started) return;
  future_member& added = *self.release();
  added.home = parent;
  added.awaited = std::move(started);
  job_ref<> unwanted;
  if (group* const home = added.home) {
    if (added.awaited->origin() == no_pool) added.awaited->set_origin(home->origin_);
    const std::lock_guard guard(home->lock_);
    home->change_added(group::one_member);
    home->futures_.add(added);
    if (home->first_unwalked_ == nullptr) home->first_unwalked_ = &added;
    if (home->first_uncancelled_ == nullptr) home->first_uncancelled_ = &added;
    home->announce_member();
    if (home->is_cancelled_) unwanted = share_of(added.awaited.get());
  }
  if (!added.awaited->listen(added)) added.end();
  if (unwanted) cancel_for_future_of(*unwanted);
}

HEDDLE_CORE void future_member::end() noexcept {
  const pool_number origin = awaited->origin();
  std::exception_ptr error = awaited->take_error();
  const std::optional<cancel_reason> unrun = awaited->why_unrun();
  if (!unrun) awaited->destroy_result();  // that of a job which was handed back is its runner's
  if (home != nullptr) {
    const std::lock_guard guard(home->lock_);
    for (future_member** cursor : {&home->first_unwalked_, &home->first_uncancelled_}) {
      if (*cursor == this) *cursor = newer;
    }
    home->futures_.remove(*this);
    if (home->is_cancelled_ && error && is_cancellation(error)) error = nullptr;
  }
  {
    const member_scope held(*this);
    destroy_closure();
  }
  unrun ? dropped(*unrun) : ran(std::move(error), origin);
  delete this;
}

}  // namespace heddle::detail
