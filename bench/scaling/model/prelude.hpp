// Comes before each file of a simulated program.
#pragma once

// The code is to be as shipped, without the assertions and the small limits of a checked build.
#include <heddle/detail/base/linkage.hpp>
#undef HEDDLE_INSTRUMENTED

// The instrumentation does not see these three instructions.
#define cpu_relax native_cpu_relax
#define prefetch native_prefetch
#define prefetch_for_write native_prefetch_for_write
#include <heddle/detail/base/cpu.hpp>
#undef cpu_relax
#undef prefetch
#undef prefetch_for_write

#include "bench/scaling/model/caches.hpp"

namespace heddle::detail {

inline void cpu_relax() noexcept { bench::model::charge_pause(); }

inline void prefetch(const void* address) noexcept {
  bench::model::charge(bench::model::access::prefetch, address);
}

inline void prefetch_for_write(const void* base, std::size_t offset = 0) noexcept {
  bench::model::charge(bench::model::access::prefetch_for_write,
                       static_cast<const char*>(base) + offset);
}

}  // namespace heddle::detail
