// Coherence by a directory, with caches that never fill. A miss takes three hops: to the directory,
// to the core that has the line, and back. A line that is being written makes one journey at a
// time, so requests for it queue; any number of cores can copy a clean one at once.

#include "bench/scaling/model/caches.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "bench/scaling/model/costs.hpp"
#include "bench/scaling/model/scheduler.hpp"

namespace heddle::bench::model {
namespace {

using core_set = __uint128_t;

// The probe's stroke is a store that misses, and then the last hop of the other core's load.
constexpr double hops_in_probe = 4;

struct line {
  core_set holders;
  double free_at;  // When the last journey that has been booked ends.
  std::uint8_t last_taker;
  bool is_dirty;
  bool is_upgrade;  // The last taker had a copy, which it can read meanwhile.
  bool is_guessed;  // The stream prefetcher has fetched it, and nobody has used it since.
};

// The misses of a core in one page.
struct stream {
  std::uintptr_t last_line;
  std::intptr_t stride;
};

constexpr int line_bits = 6;
constexpr std::uintptr_t page_lines = 64;

std::array<std::array<stream, 31>, most_simulated_cores> streams;

line& line_at(const volatile void* address) {
  constexpr int region_bits = 26;
  static constinit std::array<line*, 1 << (47 - region_bits)> regions{};
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  line*& region = regions[(number >> region_bits) % regions.size()];
  if (region == nullptr) [[unlikely]] {
    region = static_cast<line*>(std::calloc(1 << (region_bits - line_bits), sizeof(line)));
    if (region == nullptr) std::abort();
  }
  return region[number % (1 << region_bits) >> line_bits];
}

core_set only(int core) { return core_set{1} << core; }

double hop_for(const line& wanted, int core, bool writes) {
  const int size = std::min(simulated.cores_to_a_cache, most_simulated_cores);
  const core_set neighbours = ~core_set{0} >> (most_simulated_cores - size) << (core - core % size);
  const core_set last = only(wanted.last_taker);
  const bool is_near = wanted.is_dirty ? (last & neighbours) != 0
                       : writes        ? ((wanted.holders | last) & ~neighbours) == 0
                                       : ((wanted.holders | last) & neighbours) != 0;
  return roughly(is_near ? simulated.near_ns : simulated.far_ns) / hops_in_probe;
}

bool is_write(access kind) { return kind != access::load && kind != access::prefetch; }

bool has(const line& wanted, int core, bool writes) {
  return writes ? wanted.holders == only(core) : (wanted.holders & only(core)) != 0;
}

// When the request for a load goes out. It cannot before the line that holds its address is in.
double issue_load(const volatile void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  shadow& under = running->last_miss;
  const auto leads_here = [=](std::uintptr_t word) { return number - word < 1024; };
  if (running->accesses >= under.ends_at || std::any_of(under.words, under.words + 8, leads_here)) {
    under.began = running->clock;
    under.ends_at = running->accesses + cost::accesses_in_flight;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the start of its line
  under.words = reinterpret_cast<const std::uintptr_t*>(number >> line_bits << line_bits);
  return under.began;
}

void fetch(access kind, const volatile void* address) {
  thread& self = *running;
  line& wanted = line_at(address);
  const bool writes = is_write(kind);
  const bool is_prefetch = kind == access::prefetch || kind == access::prefetch_for_write;
  const double hop = hop_for(wanted, self.core, writes);
  const double issued = kind == access::load ? issue_load(address) : self.clock;
  const double leaves = std::max(issued + 2 * hop, wanted.free_at);
  if (writes || wanted.is_dirty || is_prefetch) {
    wanted.free_at = leaves + hop + (kind == access::locked ? cost::locked : 0);
    wanted.last_taker = static_cast<std::uint8_t>(self.core);
    wanted.is_dirty = writes;
    wanted.is_upgrade = has(wanted, self.core, false);
  }
  // A store or a prefetch holds nothing up. For the others, the holder can use the line until it
  // leaves, and the access takes effect then.
  if (kind == access::store) {
    self.stores_done = std::max(self.stores_done, leaves + hop);
  } else if (!is_prefetch) {
    self.clock = std::max(self.clock, leaves);
    keep_in_step();
    self.clock = std::max(self.clock, leaves + hop);
  }
  wanted.holders = (writes ? 0 : wanted.holders) | only(self.core);
  wanted.is_guessed = false;
}

// After two short steps in one direction, the core fetches the lines that lie ahead.
[[gnu::noinline]] void follow_stream(const volatile void* address, bool writes) {
  constexpr std::intptr_t longest_stride = 4;
  const std::uintptr_t number = reinterpret_cast<std::uintptr_t>(address) >> line_bits;
  auto& known = streams[running->core];
  stream& page = known[number / page_lines % known.size()];
  const auto stride = static_cast<std::intptr_t>(number - std::exchange(page.last_line, number));
  if (stride == 0) return;
  const std::intptr_t before = std::exchange(page.stride, stride);
  if (std::max(std::abs(stride), std::abs(before)) > longest_stride || stride * before <= 0) return;
  for (int step = 1; step <= cost::lines_ahead; ++step) {
    const auto* ahead =
        static_cast<const volatile char*>(address) + step * stride * (1 << line_bits);
    line& guess = line_at(ahead);
    if (guess.holders == 0 || has(guess, running->core, writes)) continue;
    fetch(writes ? access::prefetch_for_write : access::prefetch, ahead);
    guess.is_guessed = true;
  }
}

[[gnu::noinline]] void miss(access kind, const volatile void* address, line& wanted) {
  if (wanted.holders == 0) {  // Memory that nobody has touched is free.
    wanted = {only(running->core), 0, static_cast<std::uint8_t>(running->core), true, false, false};
    return;
  }
  keep_in_step();
  follow_stream(address, is_write(kind));
  fetch(kind, address);
}

}  // namespace

void charge(access kind, const volatile void* address) {
  if (running == nullptr) return;
  thread& self = *running;
  self.clock += cost::access;
  ++self.accesses;
  line& wanted = line_at(address);
  const bool writes = is_write(kind);
  if (!has(wanted, self.core, writes)) return miss(kind, address, wanted);
  if (wanted.last_taker != self.core) return;
  wanted.is_dirty |= writes;
  if (std::exchange(wanted.is_guessed, false)) follow_stream(address, writes);
  // It may still be on its way.
  if (kind == access::store) self.stores_done = std::max(self.stores_done, wanted.free_at);
  if (kind == access::locked || (kind == access::load && !wanted.is_upgrade)) {
    self.clock = std::max(self.clock, wanted.free_at);
  }
}

void charge_barrier(double nanoseconds) noexcept {
  if (running == nullptr) return;
  running->clock += nanoseconds;
  running->last_miss.ends_at = 0;
}

// News needs a hop to travel, so a load or a store may run that far ahead of other threads, which
// saves most switches. A plain access that hits has no race to decide, and never switches.
void charge_atomic(access kind, const volatile void* address) {
  if (running == nullptr) return;
  const bool is_locked = kind == access::locked;
  if (is_locked) running->clock = std::max(running->clock, running->stores_done);
  keep_in_step(is_locked ? 0 : simulated.near_ns / hops_in_probe);
  charge(kind, address);
  if (is_locked) charge_barrier(cost::locked);
}

void charge_fence() {
  if (running == nullptr) return;
  running->clock = std::max(running->clock, running->stores_done);
  charge_barrier(cost::locked);
}

}  // namespace heddle::bench::model
