// How the user's thread-local context follows work from one thread to another; see
// context_hook.hpp.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include <heddle/detail/base/exceptions.hpp>

namespace heddle::detail {

// A copy of a thread's context.
class carried_context {
 public:
  virtual ~carried_context() = default;

  // Swaps it with this thread's.
  virtual void swap_in() = 0;
  // Null if the value cannot be copied.
  virtual std::unique_ptr<carried_context> clone() const = 0;

  deadline submitted = never;  // for task_tag, which has room for only a pointer
};

inline bool has_context_hook() noexcept {
  return this_process().copy_context.load(std::memory_order_relaxed) != nullptr;
}

// Null if there is no hook.
inline std::unique_ptr<carried_context> copy_context() {
  // Relaxed: the function has no state.
  const context_copier copy = this_process().copy_context.load(std::memory_order_relaxed);
  return std::unique_ptr<carried_context>(copy != nullptr ? copy() : nullptr);
}

// Gives this thread that context, if any, for as long as it lives.
class context_scope {
 public:
  context_scope(std::unique_ptr<carried_context> carried, pool_number origin) noexcept
      : carried_(carried.release()), origin_(origin) {
    if (carried_ != nullptr) [[unlikely]] {
      enter();
    }
  }

  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

  ~context_scope() {
    if (carried_ != nullptr) [[unlikely]] {
      leave();
    }
  }

  // Ends the scope early, and gives the context back.
  std::unique_ptr<carried_context> end() noexcept {
    if (carried_ != nullptr) exchange();
    return std::unique_ptr<carried_context>(std::exchange(carried_, nullptr));
  }

 private:
  bool exchange() noexcept {
    const std::exception_ptr error = exception_of([this] { carried_->swap_in(); });
    if (error) report_unseen(origin_, error);
    return !error;
  }

  [[gnu::noinline]] void enter() noexcept {
    if (!exchange()) delete std::exchange(carried_, nullptr);
  }

  [[gnu::noinline]] void leave() noexcept { end(); }

  carried_context* carried_;
  const pool_number origin_;
};

// The context of a suspended coroutine, or of a fork-join call. An awaiter is copied only before
// it suspends.
class saved_context {
 public:
  saved_context() = default;
  saved_context(const saved_context& /*other*/) noexcept {}
  saved_context& operator=(const saved_context&) = delete;

  void save(pool_number origin) noexcept {
    if (has_context_hook()) [[unlikely]] {
      copy(origin);
    }
  }

  // The scope does not refer to this.
  context_scope restore() noexcept { return {std::move(saved_), this_context().role.worker_of}; }

  // For any number of threads at once.
  context_scope lend(pool_number origin) const noexcept {
    std::unique_ptr<carried_context> lent;
    if (const auto error = saved_ ? exception_of([&] { lent = saved_->clone(); }) : nullptr) {
      report_unseen(origin, error);
    }
    return {std::move(lent), origin};
  }

 private:
  [[gnu::noinline]] void copy(pool_number origin) noexcept {
    if (const auto error = exception_of([this] { saved_ = copy_context(); })) {
      report_unseen(origin, error);
    }
  }

  std::unique_ptr<carried_context> saved_;
};

}  // namespace heddle::detail
