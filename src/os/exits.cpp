// A thread or a process that ends in the middle of a task. The interfaces are those of the Itanium
// C++ ABI.
#include <heddle/detail/base/os.hpp>
#include <heddle/detail/base/outer_handlers.hpp>

#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdlib>

namespace heddle::detail::os {

struct exception_state {
  void* caught;  // the top of a stack
  unsigned uncaught;
};

// Each C++ library declares it in a way of its own, if at all.
exception_state* exception_globals() noexcept asm("__cxa_get_globals");

// The handler's end would destroy the unwinding, at which glibc aborts. This does what a rethrow
// does to an exception that is not C++'s: it takes it off that stack, where it stands alone.
void suspend_thread_exit() noexcept { exception_globals()->caught = nullptr; }

// An exception of C++ may be the one that is being handled, so it must find the stack unchanged.
void* hide_handlers_from_exit() noexcept {
  exception_state& state = *exception_globals();
  void* const hidden = state.uncaught == 0 ? state.caught : nullptr;
  if (hidden != nullptr) state.caught = nullptr;
  return hidden;
}

void restore_handlers(void* hidden) noexcept { exception_globals()->caught = hidden; }

void exit_thread() { pthread_exit(PTHREAD_CANCELED); }

bool allow_cancellation(bool allowed) noexcept {
  int before = PTHREAD_CANCEL_ENABLE;
  pthread_setcancelstate(allowed ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, &before);
  return before == PTHREAD_CANCEL_ENABLE;
}

static bool is_main_thread() noexcept {
#if defined(__linux__)
  return gettid() == getpid();
#else
  return true;
#endif
}

// An `atexit` handler would not do, since the destructors of later statics run before it.
bool is_inside_exit() noexcept {
  // After a return from `main`, only the C library's start-up lies beneath `exit`.
  const int start_up_frames = is_main_thread() ? 3 : -1;
  int frames_beneath = -1;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* count) {
        int& beneath = *static_cast<int*>(count);
        if (beneath >= 0) {
          beneath += _Unwind_GetIP(frame) != 0 ? 1 : 0;
        } else if (_Unwind_GetRegionStart(frame) == reinterpret_cast<std::uintptr_t>(&::exit)) {
          beneath = 0;
        }
        return _URC_NO_REASON;
      },
      &frames_beneath);
  return frames_beneath > start_up_frames;
}

}  // namespace heddle::detail::os
