#pragma once

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <utility>

#include <heddle/detail/base/exit_wait.hpp>
#include <heddle/detail/compose/group.hpp>
#include <heddle/detail/pool/impl/local_work.hpp>
#include <heddle/detail/pool/quick_push.hpp>

namespace heddle::detail {

// A call of `add` on this thread. Under some policies its member ends inside that call, and so may
// destroy the group there.
struct group::submission : thread_scope<submission, scope_kind::group_submission> {
  explicit submission(group& chosen) noexcept : target(&chosen) {}

  static void orphan_all(group& ending) noexcept {
    const std::lock_guard guard(ending.lock_);
    for (submission* each = innermost(); each != nullptr; each = each->outer()) {
      if (each->target != &ending) continue;
      each->target = nullptr;
      --ending.unlisted_;
    }
  }

  group* target;
};

// Puts a group that is not scoped in its waiter's lane, for as long as that waits.
struct group::awaited_queue final : local_queue {
  awaited_queue(group& awaited, work_lane& own) noexcept : target(awaited), lane(own) {
    scope = branch::current(*target.host_);
    lane.add(*this);
    const std::lock_guard guard(lane.lock);
    target.host_->local.notify_waiters(*this);
  }

  ~awaited_queue() {
    const std::lock_guard guard(lane.lock);
    lane.remove(*this);
  }

  job* claim_queued_member() noexcept override {
    const std::lock_guard guard(target.lock_);
    return target.claim_queued_member();
  }

  group& target;
  work_lane& lane;
};

[[gnu::flatten]] HEDDLE_CORE group::group(pool& host) noexcept
    : host_(&host),
      origin_(host.number()),
      lane_(lane_for(host, this, owner_)),
      lock_(lane_ != nullptr ? lane_->lock : own_lock_),
      keeps_members_(lane_ != nullptr && host.queued.is_unordered_and_unbounded()) {
  if (lane_ == nullptr) return;
  scope = branch::current(host);
  lane_->add(*this);
}

[[gnu::flatten]] HEDDLE_CORE group::~group() {
  if (is_inherited()) return;
  if (!have_all_ended()) {
    if (std::uncaught_exceptions() > exceptions_at_birth_) cancel();
    while (member_scope* held = member_scope::find(*this)) disown(*held);
    submission::orphan_all(*this);
    if (!outlast_members()) return;
  }
  // A member that has ended may still be waking the waiters, and its submitter listing it.
  for (straggler_backoff backoff;; backoff.pause()) {
    std::unique_lock guard(lock_);
    if (unlisted_ == 0 && (ended_.load(std::memory_order_acquire) & users) == 0) {
      if (lane_ != nullptr) lane_->remove(*this);
      break;
    }
    guard.unlock();
    submission::orphan_all(*this);  // a coroutine that awaited the group may have resumed in one
  }
  members_.clear();
  if (error_) report_unseen(origin_, error_);
  if (dropped_ == cancel_reason::handed_back) [[unlikely]] {
    report_loss(origin_, *dropped_, "heddle: shutdown_now destroyed members of a task_group");
  }
}

HEDDLE_CORE void group::disown(member_scope& held) noexcept {
  held.self.home = nullptr;
  if (held.own_branch != nullptr) host_->local.detach(*held.own_branch);
  count_end();
}

HEDDLE_CORE std::stop_token group::stop_token() {
  const std::lock_guard guard(lock_);
  if (!stop_) stop_ = std::make_unique<stop_link>(std::stop_source(), host_->stop_token());
  return stop_->source.get_token();
}

// False if the process is to end without them.
HEDDLE_CORE bool group::outlast_members() noexcept {
  if (lane_ != nullptr || !os::is_inside_exit()) {
    run_members_at_hand();
    return have_all_ended() || await_members(never);
  }
  std::unique_lock guard(lock_);
  std::stop_source stop = stop_source();
  guard.unlock();
  stop.request_stop();
  return wait_before_exit([this](deadline limit) { return await_members(limit); },
                          [this] { return ended_.load(std::memory_order_relaxed); });
}

[[gnu::flatten]] HEDDLE_CORE void group::add_locally(std::unique_ptr<local_member> added,
                                                     worker& self) {
  if (host_->observer.tags_tasks()) [[unlikely]] {
    host_->observer.tag(added->work);
  }
  std::unique_lock guard(lock_);
  if (is_cancelled_ || host_->word.state() != run_state::running) {
    guard.unlock();
    return add(added->work, priority{});
  }
  change_added(one_member);
  self.local_tasks.add();
  push(*added.release());
  lane_->note_task();
  const wakeup pending = announce_member();
  pool& host = *host_;  // the group may be gone once it is unlocked
  guard.unlock();
  host.local.announce_task();
}

// The member is listed last: nobody may run or cancel a task whose submission can still fail.
HEDDLE_CORE void group::add(task& work, priority urgency) {
  job_ref<queued_member> added(new queued_member(*host_, origin_));
  task entry(job_entry(*added), urgency);
  std::unique_lock guard(lock_);
  if (!members_.has_room(unlisted_ + 1)) members_.make_room(unlisted_ + 1);
  ++unlisted_;
  change_added(one_member);
  const bool is_unwanted = is_cancelled_;
  guard.unlock();

  added->home = this;
  added->work = std::exchange(work, task());
  const submission attempt(*this);
  const scope_exit conclude([&] {
    if (attempt.target == nullptr) return;
    if (entry) {
      added->home = nullptr;
      work = std::move(added->work);  // it may own the group, so the caller destroys it
      entry.reset();
      count_end();
      if (attempt.target == nullptr) return;
    }
    list(std::move(added));
  });
  if (is_unwanted) return host_->runner.drop(entry, cancel_reason::cancelled);
  post(*host_, entry);
}

HEDDLE_CORE void group::list(job_ref<queued_member> listed) noexcept {
  std::unique_lock guard(lock_);
  const job_ref<> late = share_of(is_cancelled_ ? listed.get() : nullptr);
  --unlisted_;
  members_.add(std::move(listed));
  const wakeup pending = announce_member();
  guard.unlock();
  if (late) late->cancel(cancel_reason::cancelled);
}

// Under the lock. The caller passes the result to `release_waiters`.
HEDDLE_CORE group_waiter* group::notify_if_all_ended() noexcept {
  if (!have_all_ended()) return nullptr;
  helpers_.notify();
  outsiders_.notify();
  return waiters_ != nullptr && waiters_helpers_ == 0 ? take_waiters() : nullptr;
}

HEDDLE_CORE void group::refuse_member() const {
  if (member_scope::find(*this) != nullptr) {
    throw std::logic_error("heddle: a member of a task_group would wait for itself");
  }
}

// Also tells how many members had been listed when it looked. A caller that `is_nested` is inside
// `run_nested`: a member that asked again, a few frames down, might get a stand-in of its own.
inline bool group::run_a_member(participant& self, std::uint64_t& listings,
                                bool is_nested) noexcept {
  std::unique_lock guard(lock_);
  listings = listings_;
  local_task* const own = take_newest();
  const job_ref<> queued(own == nullptr ? claim_queued_member() : nullptr);
  guard.unlock();
  if (own == nullptr && !queued) return false;
  task_runner& runner = host_->runner;
  if (is_nested) {
    queued ? runner.run_for_nested_waiter(*queued, self) : host_->local.run(*own, self);
  } else if (queued) {
    runner.run_for_waiter(*queued, self);
  } else {
    runner.run_nested([&] { host_->local.run(*own, self); },
                      [&](std::exception_ptr error) {
                        static_cast<local_member*>(own)->fail_and_end(self, std::move(error));
                      });
  }
  return true;
}

// To the waiters further up. A scoped group is within their reach already.
inline void group::offer_members(std::optional<awaited_queue>& offered,
                                 participant* self) noexcept {
  worker* const own = lane_ == nullptr ? as_worker(self) : nullptr;
  if (own != nullptr && branch::current(*host_) != nullptr && host_->local.lane_of(*own)) {
    offered.emplace(*this, *own->lane);
  }
}

// A participant mostly finds each member where it left it, and needs nothing of the general wait.
// If its stack is deep, one stand-in runs them all.
inline void group::run_members_at_hand() noexcept {
  participant* const self = pool_scope::find(host_);
  if (self == nullptr || have_all_ended() || is_inherited()) return;
  std::optional<awaited_queue> offered;
  offer_members(offered, self);
  const auto run_all = [&] {
    for (std::uint64_t listings = 0; !have_all_ended() && run_a_member(*self, listings, true);) {
    }
  };
  host_->runner.run_nested(run_all, [](const std::exception_ptr& /*each member tries again*/) {});
}

[[gnu::flatten]] HEDDLE_CORE bool group::wait(deadline limit) {
  if (limit == never) run_members_at_hand();
  if (!have_all_ended() && !await_members(limit)) return false;
  if (is_inherited()) return true;
  std::unique_lock guard(lock_);
  group_outcome outcome = take_outcome();
  guard.unlock();
  if (outcome.error) std::rethrow_exception(std::move(outcome.error));
  if (outcome.dropped) throw cancelled_error(*outcome.dropped);
  return true;
}

HEDDLE_CORE bool group::await_members(deadline limit) {
  refuse_inherited(origin_);
  participant* const self = limit == never ? pool_scope::find(host_) : nullptr;
  std::optional<awaited_queue> offered;
  offer_members(offered, self);
  std::optional<dependency_walk> walk;
  do {
    std::uint64_t listings = 0;
    if (self != nullptr && run_a_member(*self, listings, false)) continue;
    refuse_member();
    if (has_passed(limit)) return have_all_ended();
    if (self == nullptr) {
      sleep_as_outsider(limit);
    } else if (!walk_futures(walk)) {
      const auto has_news = [&] {
        const std::lock_guard guard(lock_);
        return have_all_ended() || listings_ != listings || (walk && walk->has_news());
      };
      host_->local.help_or_wait(helpers_, has_news, walk ? walk->next_look() : never);
    }
  } while (!have_all_ended());
  return true;
}

// False if there is nothing to do for now.
HEDDLE_CORE bool group::walk_futures(std::optional<dependency_walk>& walk) noexcept {
  std::unique_lock guard(lock_);
  job_ref<> root;
  if (first_unwalked_ != nullptr) {
    root = share_of(std::exchange(first_unwalked_, first_unwalked_->newer)->awaited.get());
  }
  guard.unlock();
  try {
    if (!root) return walk && walk->step();
    (walk ? *walk : walk.emplace(helpers_)).add_root(std::move(root));
  } catch (const std::bad_alloc&) {
    // A destructor may be waiting, so it starts over until there is memory or no need.
    walk.reset();
    guard.lock();
    first_unwalked_ = futures_.oldest();
    guard.unlock();
    nap();
  }
  return true;
}

HEDDLE_CORE void group::sleep_as_outsider(deadline limit) noexcept {
  adaptive_spin& spin = this_context().spin;
  if (spin.spin([this] { return have_all_ended(); }, limit)) return;
  const event_count::ticket ticket = outsiders_.prepare_wait();
  std::unique_lock guard(lock_);
  const bool is_over = have_all_ended();
  guard.unlock();
  if (!is_over) outsiders_.wait(ticket, limit);
  spin.woke();
}

// It counts as a member while there are waiters, which might otherwise destroy the group under it.
HEDDLE_CORE void group::cancel() noexcept {
  if (is_inherited()) return;
  std::unique_lock guard(lock_);
  const bool is_member = waiters_ != nullptr;
  if (is_member) change_added(one_member);
  guard.unlock();
  cancel_members();
  if (is_member) count_end();
}

HEDDLE_CORE void group::cancel_members() noexcept {
  std::unique_lock guard(lock_);
  is_cancelled_ = true;
  std::stop_source stop = stop_source();
  const auto unlocked = [&](auto call) {
    guard.unlock();
    call();
    guard.lock();
  };
  while (local_task* const own = is_cancelled_ ? take_newest() : nullptr) {
    unlocked([&] { own->drop_locally(cancel_reason::cancelled); });
  }
  for (std::size_t left = members_.size(); (left = std::min(left, members_.size())) > 0;) {
    if (!members_[--left].is_queued()) continue;
    job_ref<> queued = share_of(members_[left]);
    unlocked([&] { std::exchange(queued, nullptr)->cancel(cancel_reason::cancelled); });
  }
  while (is_cancelled_ && first_uncancelled_ != nullptr) {
    job_ref<> started =
        share_of(std::exchange(first_uncancelled_, first_uncancelled_->newer)->awaited.get());
    unlocked([&] { cancel_for_future_of(*std::exchange(started, nullptr)); });
  }
  guard.unlock();
  stop.request_stop();  // last, so that a worker which it frees finds no member to start
}

}  // namespace heddle::detail
