#pragma once

#include <utility>

namespace heddle::detail {

template <class Action>
class scope_exit {
 public:
  explicit scope_exit(Action action) noexcept : action_(std::move(action)) {}
  scope_exit(const scope_exit&) = delete;
  scope_exit& operator=(const scope_exit&) = delete;
  ~scope_exit() { action_(); }

 private:
  Action action_;
};

// Has `Action` called when this thread ends. The state that it tidies should have no destructor,
// so that later thread_local and static destructors can still consult it.
template <void (*Action)() noexcept>
void at_thread_exit() noexcept {
  struct caller {
    ~caller() { Action(); }
  };
  static thread_local const caller registered;
}

}  // namespace heddle::detail
