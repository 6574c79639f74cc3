#include "model/shadow.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "model/happens_before.hpp"
#include "model/suppressions.hpp"
#include "model/weak_memory.hpp"

namespace heddle::explore::runtime {
namespace {

// A cell from an earlier run counts as empty, so nothing is cleared between runs.
struct cell {
  std::uint32_t run_number;
  std::uint32_t first;
};

constexpr unsigned chunk_bits = 24;
constexpr std::size_t chunk_size = std::size_t{1} << chunk_bits;
constexpr std::size_t chunk_count = space::shadow_index.size / sizeof(cell*);
std::uintptr_t shadow_top = space::shadow.begin;

[[gnu::noinline]] cell* allocate_chunk() {
  if (shadow_top + 2 * chunk_size > space::shadow.end()) {
    fail_run(verdict::error, "the program's memory is spread over more than 128 GiB");
  }
  return pointer_at<cell>(std::exchange(shadow_top, shadow_top + chunk_size + 1088));
}

[[gnu::always_inline]] inline std::uint32_t& records_at(std::uintptr_t address) {
  cell*& chunk =
      pointer_at<cell*>(space::shadow_index.begin)[(address >> chunk_bits) % chunk_count];
  if (chunk == nullptr) [[unlikely]]
    chunk = allocate_chunk();
  cell& found = chunk[address % chunk_size / granule_size];
  if (found.run_number != worker.run_number) found = {worker.run_number, 0};
  return found.first;
}

record& record_at(std::uint32_t id) {
  return *pointer_at<record>(space::run_memory.begin + std::uintptr_t{id} * 8);
}

std::uint32_t id_of(const record* made) {
  return static_cast<std::uint32_t>((number(made) - space::run_memory.begin) / 8);
}

std::uint8_t byte_mask(std::uintptr_t address, std::size_t size) {
  return static_cast<std::uint8_t>(((1U << size) - 1) << address % granule_size);
}

[[gnu::noinline]] void report_race(std::uintptr_t address, party current, party earlier) {
  if (!worker.how->races || is_suppressed(current.pc, earlier.pc)) return;
  fail_run({verdict::data_race, {}, address, current, earlier});
}

[[noreturn, gnu::noinline]] void report_freed(std::uintptr_t address, party current,
                                              const record& freed) {
  fail_run({current.kind == op::free ? verdict::double_free : verdict::use_after_free,
            {},
            address,
            current,
            {freed.thread, op::free, freed.pc}});
}

void check_plain_record(thread& self, std::uintptr_t address, op kind, const void* pc,
                        const record& earlier) {
  if (self.knows(earlier.thread, earlier.when)) [[likely]]
    return;
  const op earlier_kind = earlier.kind == record_kind::write ? op::write : op::read;
  report_race(address, {self.id, kind, pc}, {earlier.thread, earlier_kind, earlier.pc});
}

void check_users(thread& self, std::uintptr_t address, op kind, const void* pc,
                 const location& used) {
  for (const location_user* user = used.users; user != nullptr; user = user->next) {
    if (!self.knows(user->thread, user->written_at)) {
      report_race(address, {self.id, kind, pc}, {user->thread, op::store, user->write_pc});
    } else if (kind != op::read && !self.knows(user->thread, user->read_at)) {
      report_race(address, {self.id, kind, pc}, {user->thread, op::load, user->read_pc});
    }
  }
}

// `Kind` is read, write or free, and the bytes lie in one granule.
template <op Kind>
[[gnu::always_inline]] inline void check_granule(thread& self, std::uintptr_t address,
                                                 std::size_t size, const void* pc) {
  constexpr bool writes = Kind != op::read;
  if (address / granule_size == worker.traced_granule) [[unlikely]] {
    trace_access(self, Kind, address, pc);
  }
  const std::uint8_t bytes = byte_mask(address, size);
  std::uint32_t& first = records_at(address);
  record* spare = nullptr;
  for (std::uint32_t* link = &first; *link != 0;) {
    record& earlier = record_at(*link);
    if ((earlier.bytes & bytes) != 0) {
      bool superseded = false;
      if (earlier.kind == record_kind::read) {
        if (writes) check_plain_record(self, address, Kind, pc, earlier);
        superseded = writes || earlier.thread == self.id;
      } else if (earlier.kind == record_kind::write) {
        check_plain_record(self, address, Kind, pc, earlier);
        superseded = writes;
      } else if (earlier.kind == record_kind::freed) {
        report_freed(address, {self.id, Kind, pc}, earlier);
      } else {
        check_users(self, address, Kind, pc, static_cast<location&>(earlier));
        if (writes) earlier.bytes = 0;
        superseded = writes;
      }
      if (superseded && (earlier.bytes &= ~bytes) == 0) {
        *link = earlier.next;
        spare = &earlier;
        continue;
      }
    }
    link = &earlier.next;
  }
  if constexpr (Kind != op::free) {
    if (spare == nullptr) spare = static_cast<record*>(allocate_for_run(sizeof(record)));
    *spare = {first, self.now(), self.id, bytes, writes ? record_kind::write : record_kind::read,
              pc};
    first = id_of(spare);
  }
}

template <op Kind>
[[gnu::noinline]] void check_granules(thread& self, region range, const void* pc) {
  for (std::uintptr_t at = range.begin; at < range.end();) {
    const std::uintptr_t end = std::min(range.end(), align_up(at + 1, granule_size));
    check_granule<Kind>(self, at, end - at, pc);
    at = end;
  }
}

template <op Kind>
[[gnu::always_inline]] inline void check_range(thread& self, region range, const void* pc) {
  if (range.begin % granule_size + range.size > granule_size || range.size == 0) {
    return check_granules<Kind>(self, range, pc);
  }
  check_granule<Kind>(self, range.begin, range.size, pc);
}

// Accesses of another size to the same bytes are outside the C++ model. The new location keeps the
// old one's edges and forgets its history, which can hide an outcome but not invent one.
[[gnu::noinline]] location& create_location(std::uint32_t& first, std::uint8_t bytes) {
  auto* created = make_for_run<location>(record{0, 0, 0, bytes, record_kind::location, nullptr});
  for (std::uint32_t* link = &first; *link != 0;) {
    record& earlier = record_at(*link);
    if (earlier.kind != record_kind::location || (earlier.bytes & bytes) == 0) {
      link = &earlier.next;
      continue;
    }
    const auto& old = static_cast<location&>(earlier);
    created->released =
        merge(created->released, old.newest != nullptr ? old.newest->released : old.released);
    *link = earlier.next;
  }
  created->next = std::exchange(first, id_of(created));
  return *created;
}

}  // namespace

void check_read(thread& self, const volatile void* address, std::size_t size, const void* pc) {
  check_range<op::read>(self, {number(address), size}, pc);
}

void check_write(thread& self, const volatile void* address, std::size_t size, const void* pc) {
  check_range<op::write>(self, {number(address), size}, pc);
}

void mark_freed(thread& self, region block, const void* pc) {
  block.size = std::max<std::size_t>(block.size, 1);
  if (observed != nullptr) check_granules<op::free>(self, block, pc);
  const std::uint32_t freed = id_of(
      make_for_run<record>(0U, self.now(), self.id, std::uint8_t{0xff}, record_kind::freed, pc));
  for (std::uintptr_t at = block.begin; at < block.end(); at += granule_size)
    records_at(at) = freed;
}

location& use_location(thread& self, const volatile void* object, unsigned size, bool writes) {
  const std::uintptr_t address = number(object);
  const auto [kind, ignored, pc, ordering] = self.pending;
  const std::uint8_t bytes = byte_mask(address, std::min(size, granule_size));
  const bool checked = observed != nullptr;
  std::uint32_t& first = records_at(address);
  location* found = nullptr;
  for (std::uint32_t id = first; id != 0;) {
    record& earlier = record_at(id);
    id = earlier.next;
    if (earlier.kind == record_kind::location) {
      if (earlier.bytes == bytes) found = static_cast<location*>(&earlier);
    } else if ((earlier.bytes & bytes) != 0 && checked) {
      if (earlier.kind == record_kind::freed) report_freed(address, {self.id, kind, pc}, earlier);
      if (writes || earlier.kind == record_kind::write) {
        check_plain_record(self, address, kind, pc, earlier);
      }
    }
  }
  if (found == nullptr) found = &create_location(first, bytes);

  location_user* user = found->users;
  while (user != nullptr && user->thread != self.id) user = user->next;
  if (user == nullptr) user = found->users = make_for_run<location_user>(found->users, self.id);
  found->user = user;
  if (checked) {
    (writes ? user->written_at : user->read_at) = self.now();
    (writes ? user->write_pc : user->read_pc) = pc;
  }
  return *found;
}

location* find_location(const volatile void* address) {
  for (std::uint32_t id = records_at(number(address)); id != 0; id = record_at(id).next) {
    record& each = record_at(id);
    if (each.kind == record_kind::location && (each.bytes & byte_mask(number(address), 1)) != 0) {
      return static_cast<location*>(&each);
    }
  }
  return nullptr;
}

void clear_shadow() { madvise(pointer_at(space::shadow.begin), space::shadow.size, MADV_DONTNEED); }

}  // namespace heddle::explore::runtime
