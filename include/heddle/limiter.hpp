// Limits on how many of some tasks run at once. The tasks wait in a line of their own, which has no
// bound and takes no thread, and start in the order in which they came.
#pragma once

#include <concepts>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <heddle/detail/compose/job_in_line.hpp>
#include <heddle/executor_interface.hpp>

namespace heddle {
namespace detail {

class permit_awaiter;

template <class Result, class... Parameters>
struct promise_with_permits;

// The calls that `strand` and `limiter` share. Any thread may make any of them. Once the pool is
// shut down or destroyed, they throw rejected_error.
class limit_handle {
 public:
  // There is no move, so no handle is ever empty.
  limit_handle(const limit_handle&) = default;
  limit_handle& operator=(const limit_handle&) = default;

  // Puts the callable in line. If this throws, the task never runs.
  template <task_callable F>
  void execute(F&& callable) const {
    refuse_empty(callable);
    task work(std::forward<F>(callable));
    state_->add(work);
  }

  // As `execute`, and returns the future of its result.
  template <task_callable F>
  future<result_of<F>> submit(F&& callable) const {
    refuse_empty(callable);
    auto& state = *new job_in_line<std::decay_t<F>>(*state_, std::forward<F>(callable));
    future<result_of<F>> result(state);
    task entry{job_entry(state)};
    state_->add(entry);
    return result;
  }

  // `co_await` on it continues the coroutine as one of these tasks, until it next suspends.
  [[nodiscard]] limit_awaiter schedule() const noexcept {
    return {*state_, limit_awaiter::goal::run};
  }

 protected:
  limit_handle(pool& host, std::size_t permits) : state_(limit::make(host, permits)) {}
  ~limit_handle() = default;

  std::shared_ptr<limit> state_;
};

}  // namespace detail

// Runs its tasks on the pool one at a time, in order. Each sees what those before it wrote. Copies
// are the same strand, and its tasks still run when the last is gone.
class strand : public detail::limit_handle {
 public:
  template <class Pool>
  explicit strand(const executor_interface<Pool>& pool) : limit_handle(pool_of(pool), 1) {}
};

// Runs at most so many of its tasks on the pool at once. Copies are the same limiter, and its tasks
// still run when the last is gone.
class limiter : public detail::limit_handle {
 public:
  class permit;

  // Throws std::invalid_argument for a count below 1.
  template <class Pool>
  limiter(const executor_interface<Pool>& pool, std::integral auto permits)
      : limit_handle(pool_of(pool),
                     detail::checked_size("a limiter's count", static_cast<std::int64_t>(permits),
                                          1, worker_limit)) {}

  // `co_await` on it gives a permit. If none is free, the coroutine waits in line with the tasks,
  // and continues on the pool.
  [[nodiscard]] detail::permit_awaiter acquire() const noexcept;
};

// Counts as a running task of its limiter, until it is released or destroyed.
class limiter::permit {
 public:
  permit() = default;
  permit(permit&& other) noexcept : home_(other.take()) {}

  permit& operator=(permit&& other) noexcept {
    const permit earlier(std::move(*this));
    home_ = other.take();
    return *this;
  }

  ~permit() { release(); }

  // Whether it still holds a place.
  explicit operator bool() const noexcept { return home_ != nullptr; }

  // Gives the place to the next in line. Any thread may call it.
  void release() noexcept {
    if (const std::shared_ptr<detail::limit> home = take()) home->release();
  }

 private:
  friend class detail::permit_awaiter;
  template <class Result, class... Parameters>
  friend struct detail::promise_with_permits;

  permit(detail::limit& home, detail::dependent* coroutine) noexcept
      : home_(home.shared_from_this()) {
    if (coroutine != nullptr) name_holder(coroutine->self());
  }

  // A worker that waits in the line can then run what that coroutine waits for.
  void name_holder(detail::job& coroutine) noexcept {
    if (!home_ || holder_.coroutine) return;
    holder_.coroutine = detail::share_of(coroutine);
    home_->add_holder(holder_);
  }

  // A permit that moves lets go of its coroutine, whose result it may become.
  std::shared_ptr<detail::limit> take() noexcept {
    if (holder_.coroutine) home_->remove_holder(holder_);
    holder_.coroutine.reset();
    return std::move(home_);
  }

  std::shared_ptr<detail::limit> home_;
  detail::permit_holder holder_;
};

namespace detail {

class permit_awaiter final : public limit_awaiter {
 public:
  explicit permit_awaiter(limit& home) noexcept : limit_awaiter(home, goal::permit) {}

  [[nodiscard]] limiter::permit await_resume() {
    limit_awaiter::await_resume();
    return {*home_, owner_};
  }
};

// That of a coroutine which takes permits by value, and so becomes their holder.
template <class Result, class... Parameters>
struct promise_with_permits : promise<Result> {
  promise_with_permits() = default;

  template <class... Copies>
    requires(sizeof...(Copies) == sizeof...(Parameters))
  explicit promise_with_permits(Copies&... copies) {
    (hold<Parameters>(copies), ...);
  }

 private:
  template <class Parameter, class Copy>
  void hold([[maybe_unused]] Copy& copy) noexcept {
    if constexpr (std::same_as<Parameter, limiter::permit> && std::same_as<Copy, Parameter>) {
      copy.name_holder(*this->job_);
    }
  }
};

}  // namespace detail

inline detail::permit_awaiter limiter::acquire() const noexcept {
  return detail::permit_awaiter(*state_);
}

}  // namespace heddle

template <class Result, class... Parameters>
  requires(std::same_as<Parameters, heddle::limiter::permit> || ...)
struct std::coroutine_traits<heddle::future<Result>, Parameters...> {
  using promise_type = heddle::detail::promise_with_permits<Result, Parameters...>;
};
