#pragma once

#include <functional>

#include <heddle/explore.hpp>

namespace heddle::explore::runtime {

// explore::check(), without marking the program as one that calls it.
result run_check(settings how, const std::function<void()>& body);

}  // namespace heddle::explore::runtime
