#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <heddle/detail/compose/group.hpp>
#include <heddle/executor_interface.hpp>

namespace heddle {

// Some of a pool's tasks, to be waited for or cancelled together. Any thread may make any call, and
// members may add members. The pool must exist whenever `run` is called.
//
// The destructor waits, and passes any exception to the pool's `on_error`. If an exception is
// leaving the group's scope, it cancels first. Inside one of its members, it waits for the others.
class task_group final {
 public:
  template <class Pool>
  explicit task_group(executor_interface<Pool>& pool) noexcept : state_(pool_of(pool)) {}

  // As the pool's `execute`. A member that is a coroutine lasts until the coroutine ends.
  template <detail::task_callable F>
  void run(F&& callable, std::optional<priority> urgency = {}) {
    using callable_type = std::decay_t<F>;
    detail::refuse_empty(callable);
    state_.refuse_work_if_inherited();
    const priority chosen = urgency.value_or(detail::own_urgency(callable));
    if constexpr (detail::keeps_closure<detail::result_of<F>>) {
      run(detail::coroutine_starter<callable_type>(std::in_place, std::forward<F>(callable)),
          chosen);
    } else if constexpr (detail::takes_stop_token<callable_type>) {
      add_task(detail::stoppable_member<callable_type>{callable_type(std::forward<F>(callable)),
                                                       state_.stop_token()},
               chosen);
    } else {
      add_task(std::forward<F>(callable), chosen);
    }
  }

  // Takes over the future, of any pool or none, as a member. Its value is dropped.
  template <class Result>
  void add(future<Result>&& member) {
    detail::future_access::check(member);
    state_.refuse_work_if_inherited();
    auto holder = std::make_unique<detail::held_future>();
    detail::future_member::adopt(std::move(holder), take_job(member), &state_);
  }

  // Waits until no member is left. Then throws the first exception of a member, or cancelled_error
  // if the pool dropped one, and the group is as new. On the pool's own worker this runs members
  // and their descendants, and nothing else. Throws std::logic_error inside a member.
  void wait() { state_.wait(detail::never); }

  // As `wait`, and false if members are left. With a limit, it runs none.
  bool wait_for(timeout span) { return state_.wait(detail::deadline_after(span)); }

  // As `wait`, without blocking. Cancelling the future cancels the group, and it is still ready
  // only when no member is left.
  future<void> async_wait() { return future<void>(state_.add_waiter()); }
  // Awaits `async_wait()`.
  detail::future_awaiter<void> operator co_await() { return async_wait().operator co_await(); }

  // Destroys the queued members, and those added until a wait has ended; requests stop on the
  // running ones. Does not wait.
  void cancel() noexcept { state_.cancel(); }

 private:
  template <class F>
  void add_task(F&& callable, priority urgency) {
    if (detail::worker* const self = state_.local_adder()) {
      state_.add_locally(std::make_unique<detail::local_member>(state_, std::forward<F>(callable)),
                         *self);
    } else {
      task work(std::forward<F>(callable));
      state_.add(work, urgency);
    }
  }

  detail::group state_;
};

}  // namespace heddle
