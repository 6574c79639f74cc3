#pragma once

#include <cstdint>

namespace heddle::bench {

enum class role : std::uint8_t { backend, default_backend, peer };

}  // namespace heddle::bench
