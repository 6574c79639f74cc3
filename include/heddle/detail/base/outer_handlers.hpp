// The C++ runtime ends the process if a thread catches the unwinding of `pthread_exit` while it
// handles an exception, as a waiter inside a `catch` block does. So its handlers are hidden from
// the moment at which that unwinding reaches heddle's `try` until heddle's handler has ended.
#pragma once

namespace heddle::detail {
namespace os {

// Returns null, and hides nothing, if what unwinds the stack is an exception of C++.
void* hide_handlers_from_exit() noexcept;
void restore_handlers(void* hidden) noexcept;

}  // namespace os

// It lives outside the `try`. A call that returns runs none of its code.
class outer_handlers {
 public:
  outer_handlers() = default;
  outer_handlers(const outer_handlers&) = delete;
  outer_handlers& operator=(const outer_handlers&) = delete;

  [[gnu::always_inline]] ~outer_handlers() {
    if (hidden_ != nullptr) os::restore_handlers(hidden_);
  }

  // This lives inside the `try`.
  struct guard {
    [[gnu::always_inline]] ~guard() {
      if (!has_returned) outer.hidden_ = os::hide_handlers_from_exit();
    }

    outer_handlers& outer;
    bool has_returned = false;
  };

 private:
  void* hidden_ = nullptr;
};

}  // namespace heddle::detail
