#pragma once

#include <string>

#include <heddle/detail/os.hpp>

namespace heddle::this_thread {

// The name that the operating system has for this thread, as debuggers show it.
inline std::string name() { return detail::os::this_thread_name(); }

}  // namespace heddle::this_thread
