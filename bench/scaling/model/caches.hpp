// What an access costs the running thread. The caller makes the access as soon as this returns.
#pragma once

#include <cstdint>

namespace heddle::bench::model {

enum class access : std::uint8_t { load, store, locked, prefetch, prefetch_for_write };

// Nothing happens outside a simulation. Other threads may run meanwhile.
void charge(access kind, const volatile void* address);
void charge_atomic(access kind, const volatile void* address);

// Waits for the thread's earlier stores, as a locked instruction does.
void charge_fence();
void charge_pause() noexcept;
// For an instruction that no later load overtakes.
void charge_barrier(double nanoseconds) noexcept;

}  // namespace heddle::bench::model
