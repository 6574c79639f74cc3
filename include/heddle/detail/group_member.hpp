// The job of a task group's member.
//
// A member that its waiter ran leaves a dead entry in the queue. While every worker is inside some
// wait, nobody reaches those, and they would grow with all the members that ever ran. So the waiter
// keeps such jobs as spares, and its next members move into them in place of taking new slots.
#pragma once

#include <cstddef>
#include <stop_token>
#include <utility>

#include <heddle/detail/job.hpp>
#include <heddle/detail/scope_exit.hpp>
#include <heddle/detail/typed_job.hpp>
#include <heddle/task.hpp>

namespace heddle::detail {

class [[gnu::visibility("default")]] group_member final : public job,
                                                          public in_blocks<group_member> {
 public:
  group_member(job_owner& owner, job_group& group, priority urgency) noexcept
      : job(&owner, &group, std::stop_source(std::nostopstate)), urgency_(urgency) {}

  void fill(job_group& group, task& work) noexcept {
    change_group(home_ = &group);
    work_ = std::move(work);
  }

  void heed(const std::stop_source& stop) noexcept { stop_source() = stop; }
  void empty_into(task& work) noexcept { work = std::move(work_); }
  void leave_group() noexcept { change_group(home_ = nullptr); }
  bool has_left_group() const noexcept { return home_ == nullptr; }
  using job::revive;

  void run(const std::stop_token& pool_stop) override {
    const held_scope scope(*this);
    std::stop_source& stop = stop_source();
    if (!stop.stop_possible()) return work_(pool_stop);
    const std::stop_callback forward(pool_stop, [&stop] { stop.request_stop(); });
    work_(stop.get_token());
  }

  void destroy_callable() noexcept override {
    const held_scope scope(*this);
    work_.reset();
  }

  void destroy_result() noexcept override {}

  // A member of that group whose callable this thread is running or destroying, or null.
  static group_member* held_here(const job_group& group) noexcept {
    for (const held_scope* scope = innermost; scope != nullptr; scope = scope->outer) {
      if (scope->member.home_ == &group) return &scope->member;
    }
    return nullptr;
  }

  // Takes over the group's reference.
  void spare_or_release() noexcept {
    if (!keeps_slot() || spares.ended || seated_scope::find(owner()) == nullptr) {
      return release(future_reference);
    }
    if (!std::exchange(spares.enrolled, true)) at_thread_exit<resign>();
    next_spare_ = std::exchange(spares.newest, this);
    ++spares.count;
  }

  static job_ref<group_member> take_spare(const job_owner* host, priority urgency) noexcept {
    while (job_ref<group_member> spare = pop_spare()) {
      if (spare->keeps_slot() && spare->owner() == host && spare->urgency_ == urgency) return spare;
    }
    return nullptr;
  }

  static void trim_spares(std::size_t most) noexcept {
    while (spares.count > most) pop_spare();
  }

 private:
  struct held_scope {
    explicit held_scope(group_member& chosen) noexcept : member(chosen) { innermost = this; }
    held_scope(const held_scope&) = delete;
    held_scope& operator=(const held_scope&) = delete;
    ~held_scope() { innermost = outer; }

    group_member& member;
    const held_scope* outer = innermost;
  };

  struct spare_list {
    group_member* newest;
    std::size_t count;
    bool enrolled;
    bool ended;
  };

  static job_ref<group_member> pop_spare() noexcept {
    if (spares.count == 0) return nullptr;
    --spares.count;
    return job_ref<group_member>(std::exchange(spares.newest, spares.newest->next_spare_));
  }

  static void resign() noexcept {
    trim_spares(0);
    spares.ended = true;
  }

  static inline constinit thread_local const held_scope* innermost = nullptr;
  static inline constinit thread_local spare_list spares{};

  union {
    job_group* home_ = nullptr;
    group_member* next_spare_;
  };
  const priority urgency_;  // of its entry
  task work_;
};

}  // namespace heddle::detail
