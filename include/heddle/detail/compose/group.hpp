// The state of a task group.
//
// A group that is a local variable of a worker's task is *scoped*: that worker will wait for it, so
// it may stand in the worker's lane. There waiters further up can take its members, and, if the
// backlog has neither a bound nor priorities, the members that workers add need no place in that.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include <heddle/detail/compose/dependency_walk.hpp>
#include <heddle/detail/compose/group_member.hpp>
#include <heddle/detail/compose/group_waiter.hpp>
#include <heddle/detail/compose/member_list.hpp>
#include <heddle/detail/pool/pool.hpp>

namespace heddle::detail {

class group final : local_queue {
 public:
  explicit group(pool& host) noexcept;
  group(const group&) = delete;
  group& operator=(const group&) = delete;
  ~group();

  // This thread as a worker, if its members may stay in the group.
  worker* local_adder() const noexcept {
    return keeps_members_ ? as_worker(pool_scope::find(host_)) : nullptr;
  }

  // Before adding a member.
  void refuse_work_if_inherited() const {
    if (is_inherited()) [[unlikely]] {
      throw rejected_error(reject_reason::shut_down);
    }
  }

  void add_locally(std::unique_ptr<local_member> added, worker& self);
  void add(task& work, priority urgency);
  std::stop_token stop_token();

  bool wait(deadline limit);
  group_waiter& add_waiter();
  void cancel() noexcept;

 private:
  friend struct member;
  friend struct task_member;
  friend class local_member;
  friend class future_member;
  friend class group_waiter;
  struct submission;
  struct awaited_queue;

  // The fields of `ended_`. A user is in the middle of `count_end` or `help_waiters`.
  static constexpr std::uint64_t one_user = 1;
  static constexpr std::uint64_t one_member = std::uint64_t{1} << 22;
  static constexpr std::uint64_t users = one_member - 1;

  job* claim_queued_member() noexcept override {
    return share_of(members_.claim_newest()).release();
  }

  // In a forked child the lock may belong to a thread that is gone.
  bool is_inherited() const noexcept { return this_process().pools.is_inherited(origin_); }

  // Under the lock.
  void change_added(std::uint64_t change) noexcept {
    // audit: released to `have_all_ended`, whose callers mostly take the lock next as well
    added_.store(added_.load(std::memory_order_relaxed) + change, std::memory_order_release);
  }

  // Under the lock, when a member has come within a waiter's reach.
  wakeup announce_member() noexcept {
    ++listings_;
    if (scope != nullptr) host_->local.notify_waiters(*this);
    return helpers_.notify();
  }

  // Acquire: from `count_end`, so `added_` covers those members and all that they added.
  bool have_all_ended() const noexcept {
    const std::uint64_t ended = ended_.load() & ~users;
    return ended == added_.load(std::memory_order_acquire);  // audit: from `change_added`
  }

  bool is_owner() const noexcept { return owner_ != nullptr && pool_scope::find(host_) == owner_; }

  void record(std::exception_ptr&& error) noexcept {
    std::unique_lock guard(lock_);
    if (!error_) std::swap(error_, error);
    guard.unlock();
    if (error) report_unseen(origin_, std::exchange(error, nullptr));
  }

  // The owner has the lock at hand, and the others a counter that no submitter writes.
  void count_end() noexcept {
    if (is_owner()) {
      std::unique_lock guard(lock_);
      change_added(-one_member);
      if (!is_awaited()) return;
      group_waiter* const released = notify_if_all_ended();
      guard.unlock();
      return release_waiters(released, false);
    }
    ended_.fetch_add(one_member + one_user);
    if (!is_awaited()) return stop_using();
    std::unique_lock guard(lock_);
    group_waiter* const released = notify_if_all_ended();
    guard.unlock();
    release_waiters(released, true);
  }

  // Release: acquired in the destructor.
  void stop_using() noexcept { ended_.fetch_sub(one_user, std::memory_order_release); }

  // Under the lock, once the members have ended; the group is then as new.
  group_outcome take_outcome() noexcept {
    members_.sweep();
    const bool renews = is_cancelled_ && have_all_ended();
    if (renews) is_cancelled_ = false;
    return {std::exchange(error_, nullptr), std::exchange(dropped_, std::nullopt),
            renews ? std::move(stop_) : nullptr};
  }

  // Under the lock.
  void begin_helping() noexcept {
    ++waiters_helpers_;
    ended_.fetch_add(one_user, std::memory_order_relaxed);
  }

  // Under the lock.
  std::stop_source stop_source() const noexcept {
    return stop_ ? stop_->source : std::stop_source(std::nostopstate);
  }

  bool is_awaited() const noexcept { return helpers_.is_awaited() || outsiders_.is_awaited(); }

  static work_lane* lane_for(pool& host, const void* address, const participant*& owner) noexcept {
    worker* const self = host.is_inherited() ? nullptr : as_worker(pool_scope::find(&host));
    if (self == nullptr || !is_local_to_task(this_context(), address)) return nullptr;
    if (host.local.lane_of(*self) != nullptr) owner = self;
    return self->lane;
  }

  void list(job_ref<queued_member> listed) noexcept;
  group_waiter* notify_if_all_ended() noexcept;
  void refuse_member() const;
  void cancel_members() noexcept;
  void disown(member_scope& held) noexcept;

  bool lists(const group_waiter& wanted) const noexcept;
  group_waiter* take_waiters() noexcept;
  [[gnu::noinline]] void release_waiters(group_waiter* first, bool is_user) noexcept;
  void help_waiters() noexcept;

  inline bool run_a_member(participant& self, std::uint64_t& listings, bool is_nested) noexcept;
  inline void offer_members(std::optional<awaited_queue>& offered, participant* self) noexcept;
  inline void run_members_at_hand() noexcept;
  bool outlast_members() noexcept;
  bool await_members(deadline limit);
  bool walk_futures(std::optional<dependency_walk>& walk) noexcept;
  void sleep_as_outsider(deadline limit) noexcept;

  // `lock_` guards the writes to these.
  biased_lock own_lock_;
  bool is_cancelled_ = false;
  std::optional<cancel_reason> dropped_;
  std::atomic<std::uint64_t> added_{0};  // less the members that the owner has ended
  std::uint64_t listings_ = 0;
  std::size_t unlisted_ = 0;  // members whose submission is under way; the list has room for them
  std::exception_ptr error_;
  std::unique_ptr<stop_link> stop_;  // null until a member takes a token
  intrusive_list<future_member> futures_;
  future_member* first_unwalked_ = nullptr;
  future_member* first_uncancelled_ = nullptr;
  group_waiter* waiters_ = nullptr;  // the newest
  std::size_t waiters_helpers_ = 0;
  member_list members_;

  // What both sides read for each member. The pool is alive while a member is unfinished, unless a
  // rejection handler has that member.
  alignas(cache_line) pool* const host_;
  const pool_number origin_;
  const int exceptions_at_birth_ = std::uncaught_exceptions();
  const participant* owner_ = nullptr;  // these two are null unless the group is scoped
  work_lane* const lane_;
  biased_lock& lock_;  // the lane's, or else its own
  const bool keeps_members_;
  event_count helpers_;    // waiters that run members
  event_count outsiders_;  // the others, who care only for the last end

  alignas(cache_line) std::atomic<std::uint64_t> ended_{0};
};

}  // namespace heddle::detail
