#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::explore::runtime {

inline constexpr std::string_view suppression_prefix = "race:";
inline constinit std::uint64_t suppressed_races = 0;

// Whether settings::suppressions covers the race that the running thread has just completed.
bool is_suppressed(const void* pc, const void* earlier_pc);

}  // namespace heddle::explore::runtime
