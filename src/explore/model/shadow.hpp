#pragma once

// The race detector. Each 8 bytes of the program's memory have a list of the accesses that a later
// one could still race with, exact to the byte. Nothing is evicted, so no race is missed.

#include <cstdint>

#include "engine/scheduler.hpp"

namespace heddle::explore::runtime {

inline constexpr unsigned granule_size = 8;
inline constexpr std::uint32_t reads_between_polls = 4092;

enum class record_kind : std::uint8_t { read, write, freed, location };

struct record {
  std::uint32_t next;  // a record_id
  stamp when;
  std::uint16_t thread;
  std::uint8_t bytes;  // a mask
  record_kind kind;
  const void* pc;
};

struct store;

// One thread's latest use of a location.
struct location_user {
  location_user* next;
  unsigned thread;
  stamp read_at = 0;
  stamp written_at = 0;
  const void* read_pc = nullptr;
  const void* write_pc = nullptr;
  const store* seen = nullptr;  // the latest that it has read or written
};

// An atomic, a mutex or the like. A plain write to its bytes ends it.
struct location : record {
  location_user* users = nullptr;
  store* newest = nullptr;                 // an atomic's
  frozen_clock released = nullptr;         // any other's
  frozen_clock shared_released = nullptr;  // by a shared mutex's readers
  location_user* user = nullptr;           // the thread that use_location() was last called for
};

// Check an access against the earlier ones, record it, and fail the run on a race.
void check_read(thread& self, const volatile void* address, std::size_t size, const void* pc);
void check_write(thread& self, const volatile void* address, std::size_t size, const void* pc);
void mark_freed(thread& self, region block, const void* pc);

// The same for an access by the thread's pending operation, which races only with plain ones.
location& use_location(thread& self, const volatile void* address, unsigned size, bool writes);
inline location& use_sync_object(thread& self) {
  return use_location(self, self.pending.object, 1, true);
}

// Null if there is none. This is no access.
location* find_location(const volatile void* address);

void clear_shadow();

}  // namespace heddle::explore::runtime
