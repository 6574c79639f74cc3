// What a thread knows of its own stack, which grows downwards.
#pragma once

#include <cstdint>

#include <heddle/detail/base/assertion.hpp>
#include <heddle/detail/base/thread_context.hpp>

namespace heddle::detail {

inline std::uintptr_t stack_pointer() noexcept {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

inline const os::stack_range& own_stack(thread_context& context) noexcept {
  if (context.stack.high == 0) [[unlikely]] {
    context.stack = os::this_thread_stack();
    // No system gives a thread less than this.
    if (context.stack.high == 0) context.stack = {stack_pointer() - (64 << 10), stack_pointer()};
  }
  return context.stack;
}

// Whether a task that ran on top of this one would find less than half of the stack free. On a
// stack that is not the thread's own, such as a fiber's, there is no telling.
inline bool is_stack_deep(thread_context& context) noexcept {
  const auto [low, high] = own_stack(context);
  // ThreadSanitizer has room for fewer frames than a stack has.
  const std::uintptr_t allowed = (high - low) / (is_checked_build ? 8 : 2);
  const std::uintptr_t here = stack_pointer();
  return here >= low && here < high - allowed;
}

inline std::uintptr_t position_of(const void* variable) noexcept {
  return is_checked_build ? os::stack_position(variable)
                          : reinterpret_cast<std::uintptr_t>(variable);
}

// Whether the object is a local variable of the task or branch that this worker is running, and so
// is destroyed before that ends.
inline bool is_local_to_task(thread_context& context, const void* object) noexcept {
  const std::uintptr_t position = position_of(object);
  return position < context.task_base && position >= own_stack(context).low;
}

}  // namespace heddle::detail
