// libstdc++ counts an exception's references with atomics that are not instrumented. Whoever drops
// the last one destroys it, after every other thread's use.

#include <cxxabi.h>

#include <exception>

#include "primitives/lock.hpp"

namespace heddle::explore::runtime {

HEDDLE_EXPORT void release_exception(char** pointer) noexcept
    __asm__("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");

void release_exception(char** pointer) noexcept {
  if (observed != nullptr && *pointer != nullptr) {
    // Just below the object is the ABI's header, which instrumented code never touches.
    observed->pending = {op::update, *pointer - 1, HEDDLE_CALLER};
    location& count = use_location(*observed, *pointer - 1, 1, false);
    acquire(*observed, count.released);
    release(*observed, count.released);
  }
  real<&release_exception>("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv")(pointer);
}

}  // namespace heddle::explore::runtime

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ ABI's names
namespace __cxxabiv1 {

using namespace heddle::explore::runtime;

HEDDLE_EXPORT void __cxa_end_catch() {
  if (observed != nullptr) std::current_exception();  // a handler holds a reference too
  HEDDLE_REAL(__cxa_end_catch)();
}

}  // namespace __cxxabiv1
// NOLINTEND(bugprone-reserved-identifier)
