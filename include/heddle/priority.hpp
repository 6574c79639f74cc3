#pragma once

#include <cstdint>

namespace heddle {

// `priority{5}` is more urgent than `priority{}`, and that than `priority{-1}`. Only a backend that
// declares `queue_order::priority` heeds it.
enum class priority : std::int32_t {};

}  // namespace heddle
