// The work that one thread keeps by it and that others may steal: its forks, and its local queues.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include <heddle/detail/base/biased_lock.hpp>
#include <heddle/detail/base/intrusive_list.hpp>
#include <heddle/detail/job/job.hpp>
#include <heddle/detail/pool/fork_stack.hpp>

namespace heddle::detail {

// A task of the pool that waits in a local queue. Either call disposes of it, and does the
// counting.
class local_task {
 public:
  virtual void run_locally(participant& self) noexcept = 0;
  virtual void drop_locally(cancel_reason reason) noexcept = 0;
  // Whether it has ended elsewhere, so that dropping it runs no user code.
  virtual bool is_dead() const noexcept { return false; }

  local_task* older = nullptr;
  local_task* newer = nullptr;

 protected:
  ~local_task() = default;
};

// Its lane's lock guards every call but `looks_nonempty`.
class local_queue {
 public:
  bool looks_nonempty() const noexcept { return has_task_.load(std::memory_order_relaxed); }

  void push(local_task& added) noexcept {
    tasks_.add(added);
    has_task_.store(true, std::memory_order_relaxed);
  }

  local_task* take_newest() noexcept { return take(tasks_.newest()); }
  local_task* take_oldest() noexcept { return take(tasks_.oldest()); }

  // For a waiter, a task of the same group that is in the pool's queue, with a reference.
  virtual job* claim_queued_member() noexcept { return nullptr; }

  const branch* scope = nullptr;  // on whose stack it is; constant while it is in a lane
  local_queue* older = nullptr;
  local_queue* newer = nullptr;

 protected:
  ~local_queue() = default;

  // Returns how many tasks are left.
  std::size_t drop_dead() noexcept {
    std::size_t live = 0;
    for (local_task* next = tasks_.oldest(); next != nullptr;) {
      local_task* const each = std::exchange(next, next->newer);
      if (each->is_dead()) {
        take(each)->drop_locally(cancel_reason::cancelled);
      } else {
        ++live;
      }
    }
    return live;
  }

 private:
  local_task* take(local_task* chosen) noexcept {
    if (chosen == nullptr) return nullptr;
    tasks_.remove(*chosen);
    has_task_.store(tasks_.oldest() != nullptr, std::memory_order_relaxed);
    return chosen;
  }

  std::atomic<bool> has_task_{false};
  intrusive_list<local_task> tasks_;
};

class alignas(writer_spacing) work_lane {
 public:
  // The coroutines that the thread has forked. Nobody waits for those by their place.
  class forked_coroutines final : public local_queue {
   public:
    // Those that were cancelled, or run by their waiter, are dropped in constant time each.
    void push_and_sweep(local_task& added) noexcept {
      if (--pushes_until_sweep_ == 0) pushes_until_sweep_ = drop_dead() + least_pushes;
      push(added);
    }

   private:
    static constexpr std::size_t least_pushes = is_checked_build ? 2 : 64;

    std::size_t pushes_until_sweep_ = least_pushes;
  };

  void add(local_queue& added) noexcept {
    const std::lock_guard guard(lock);
    groups_.add(added);
    has_groups_.store(true, std::memory_order_relaxed);
  }

  // Under the lock.
  void remove(local_queue& removed) noexcept {
    groups_.remove(removed);
    has_groups_.store(groups_.oldest() != nullptr, std::memory_order_relaxed);
  }

  // A waiter also takes a group's members from the backlog, of which its queue shows no sign.
  bool has_groups() const noexcept { return has_groups_.load(std::memory_order_relaxed); }

  // Under the lock, after a push.
  void note_task() noexcept { may_have_task_.store(true, std::memory_order_relaxed); }
  bool may_have_task() const noexcept { return may_have_task_.load(std::memory_order_relaxed); }

  // The oldest queue that has a task, for `use` under the lock. False if there is none.
  template <class Use>
  bool with_a_task(Use use) noexcept {
    return any_queue([&](local_queue& each) {
      const bool has_task = each.looks_nonempty();
      if (has_task) use(each);
      if (!has_task && &each == &coroutines) may_have_task_.store(false, std::memory_order_relaxed);
      return has_task;
    });
  }

  bool has_task() noexcept {
    return with_a_task([](local_queue& /*found*/) {});
  }

  // Calls `visit` with each queue, oldest first and under the lock, until it returns true.
  template <class Visit>
  bool any_queue(Visit visit) noexcept {
    const std::lock_guard guard(lock);
    for (local_queue* each = groups_.oldest(); each != nullptr; each = each->newer) {
      if (visit(*each)) return true;
    }
    return visit(coroutines);
  }

  // When the outermost call that the lane's forks descend from began; a hint for thieves.
  void begin_call(deadline time, bool is_outsider) noexcept {
    call_began_.store(time.time_since_epoch().count(), std::memory_order_relaxed);
    is_outsider_.store(is_outsider, std::memory_order_relaxed);
  }

  deadline call_began() const noexcept {
    return deadline(clock::duration(call_began_.load(std::memory_order_relaxed)));
  }
  bool is_outsiders() const noexcept { return is_outsider_.load(std::memory_order_relaxed); }

  fork_stack forks;
  pool* host = nullptr;                  // for whoever has leased the lane
  pool* host_without_context = nullptr;  // the same, but null if its forks carry a context
  biased_lock lock;                      // guards the queues, and the list of them
  forked_coroutines coroutines;

 private:
  std::atomic<deadline::rep> call_began_{0};
  std::atomic<bool> is_outsider_{false};

  std::atomic<bool> has_groups_{false};
  std::atomic<bool> may_have_task_{false};
  intrusive_list<local_queue> groups_;
};

}  // namespace heddle::detail
