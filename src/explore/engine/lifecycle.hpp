#pragma once

#include "engine/scheduler.hpp"

namespace heddle::explore::runtime {

// The new thread is enabled, and knows nothing of the others yet.
thread& create_thread(void* (*entry)(void*), void* argument);

[[noreturn]] void finish_thread(thread& self, void* result);

// Calls and removes each, newest first, including those that are added meanwhile.
void call_handlers(exit_handler*& list);

inline constexpr unsigned max_keys = 1024;
using key_destructor = void (*)(void*);
inline constinit key_destructor key_destructors[max_keys]{};

}  // namespace heddle::explore::runtime
