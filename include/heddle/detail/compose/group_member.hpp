// The three forms of a task group's member: in the pool's queue, in the group's own, or a future,
// such as that of a coroutine which one of those has started.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include <heddle/detail/compose/dependent.hpp>
#include <heddle/detail/pool/work_lane.hpp>
#include <heddle/task.hpp>

namespace heddle::detail {

class group;

struct member {
  // The member's end, as its group sees it.
  inline void ran(std::exception_ptr&& error, pool_number origin) noexcept;
  void dropped(cancel_reason reason) noexcept;

  group* home = nullptr;  // null once the member has destroyed its group
};

// This thread is running or destroying the member's callable.
class member_scope : public thread_scope<member_scope, scope_kind::group_member> {
 public:
  explicit member_scope(member& held) noexcept : self(held) {}

  static member_scope* find(const group& home) noexcept {
    return find_if([&](const member_scope& each) { return each.self.home == &home; });
  }

  member& self;
  branch* own_branch = nullptr;
};

struct task_member : member {
  inline void call(const std::stop_token& pool_stop);

  void destroy_work() noexcept {
    const member_scope scope(*this);
    work.reset();
  }

  task work;
};

class queued_member final : public job,
                            job_group,
                            public task_member,
                            public in_blocks<queued_member> {
 public:
  queued_member(scheduler& owner, pool_number origin) noexcept : job(&owner, origin, this) {}

  void run(const std::stop_token& pool_stop) override { call_work(pool_stop); }
  void destroy_callable() noexcept override { destroy_work(); }

 private:
  void member_ran(job& /*self*/, bool /*succeeded*/) noexcept override { end(); }
  void member_dropped(job& /*self*/, cancel_reason reason) noexcept override { dropped(reason); }

  void call_work(const std::stop_token& pool_stop);
  void end() noexcept;
};

class local_member final : public local_task, public task_member, public in_blocks<local_member> {
 public:
  template <class F>
  local_member(group& parent, F&& callable)
      : task_member{{&parent}, task(std::forward<F>(callable))} {}

  void run_locally(participant& self) noexcept override { run_and_end(self); }
  void drop_locally(cancel_reason reason) noexcept override { drop_and_end(reason); }
  // For a waiter that has no room to run it.
  void fail_and_end(participant& self, std::exception_ptr error) noexcept;

 private:
  inline void count_begun(participant& self) noexcept;
  void run_and_end(participant& self) noexcept;
  void drop_and_end(cancel_reason reason) noexcept;
};

// For a coroutine, it holds the closure that the coroutine refers to.
class future_member : public listener, public member {
 public:
  ~future_member() override = default;

  // The job and the group may be null.
  static void adopt(std::unique_ptr<future_member> self, job_ref<> started, group* parent) noexcept;

  void proceed() noexcept final { end(); }
  const job* product() const noexcept final { return nullptr; }

  job_ref<> awaited;
  future_member* older = nullptr;  // the group's lock
  future_member* newer = nullptr;  // the group's lock

 protected:
  virtual void destroy_closure() noexcept = 0;

 private:
  void end() noexcept;
};

class held_future final : public future_member, public in_blocks<held_future> {
  void destroy_closure() noexcept override {}
};

// The callable of a member that returns a future.
template <class F>
class coroutine_starter {
 public:
  template <class Source>
  coroutine_starter(std::in_place_t, Source&& source)
      : held_(new holder(std::in_place, std::forward<Source>(source))) {}

  template <class... Token>
    requires(sizeof...(Token) == (takes_stop_token<F> ? 1 : 0))
  void operator()(Token&&... stop) {
    auto started =
        detail::call_once(*held_->callable, std::move(held_->stop = std::forward<Token>(stop))...);
    future_member::adopt(std::move(held_), coroutine_of(started),
                         member_scope::innermost()->self.home);
  }

 private:
  struct holder final : future_member, in_blocks<holder> {
    template <class Source>
    holder(std::in_place_t, Source&& source)
        : callable(std::in_place, std::forward<Source>(source)) {}

    void destroy_closure() noexcept override { callable.reset(); }

    std::optional<F> callable;
    std::stop_token stop;
  };

  std::unique_ptr<holder> held_;
};

// The callable of a member that takes a token, which is its group's.
template <class F>
struct stoppable_member {
  void operator()() { static_cast<void>(call_task(callable, stop)); }

  F callable;
  std::stop_token stop;
};

}  // namespace heddle::detail
