// How user code fails, and where a failure goes that nobody else will see.
#pragma once

#include <cstdio>
#include <exception>
#include <stdexcept>

#include <heddle/detail/base/lost_work.hpp>
#include <heddle/detail/base/outer_handlers.hpp>
#include <heddle/detail/base/thread_context.hpp>
#include <heddle/errors.hpp>

namespace heddle::detail {

// For a `catch (...)`. `pthread_exit` and cancellation unwind as an exception that cannot be kept,
// and that would end the process at the first `noexcept`. So the exit is suspended and becomes an
// ordinary failure; a worker takes it up after its task, and another thread in `resume_exit`.
[[gnu::cold, gnu::noinline]] inline std::exception_ptr current_failure() noexcept {
  if (std::exception_ptr error = std::current_exception()) return error;
  os::suspend_thread_exit();
  this_context().exit_is_suspended = true;
  return std::make_exception_ptr(thread_exit_error());
}

inline void resume_exit() {
  thread_context& context = this_context();
  if (context.exit_is_suspended && context.role.worker_of == no_pool) [[unlikely]] {
    context.exit_is_suspended = false;
    os::exit_thread();
  }
}

template <class Call>
std::exception_ptr exception_of(Call&& call) noexcept {
  outer_handlers outer;
  try {
    outer_handlers::guard attempt{outer};
    call();
    attempt.has_returned = true;
    return nullptr;
  } catch (...) {
    return current_failure();
  }
}

// The text lives as long as `error`.
inline const char* describe(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

inline void print_error(pool_number pool, const char* name,
                        const std::exception_ptr& error) noexcept {
  const bool was_allowed = os::allow_cancellation(false);
  if (pool == no_pool) {
    std::fprintf(stderr, "heddle: uncaught exception: %s\n", describe(error));
  } else {
    std::fprintf(stderr, "heddle: uncaught exception in pool %lu%s%s: %s\n",
                 static_cast<unsigned long>(pool), *name != '\0' ? ", " : "", name,
                 describe(error));
  }
  os::allow_cancellation(was_allowed);
}

inline bool is_cancellation(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const cancelled_error&) {
    return true;
  } catch (...) {
    return false;
  }
}

inline bool claim_report(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const lost_work& loss) {
    return loss.claim_report();
  } catch (const cancelled_error&) {
    return false;
  } catch (...) {
    return true;
  }
}

// To that pool's `on_error`, or to stderr if it is gone. A plain cancellation is no error.
[[gnu::cold, gnu::noinline]] inline void report_unseen(pool_number pool,
                                                       const std::exception_ptr& error) noexcept {
  if (!claim_report(error) || this_process().pools.deliver(pool, error)) return;
  print_error(pool, "", error);
}

// For work that has no future.
[[gnu::cold, gnu::noinline]] inline void report_loss(pool_number pool, cancel_reason reason,
                                                     const char* text) noexcept {
  report_unseen(pool, lost_work::make(reason, text));
}

// Before a wait for that pool's tasks.
inline void refuse_inherited(pool_number pool) {
  if (this_process().pools.is_inherited(pool)) [[unlikely]] {
    throw std::logic_error("heddle: the task has stayed in the parent process");
  }
}

}  // namespace heddle::detail
