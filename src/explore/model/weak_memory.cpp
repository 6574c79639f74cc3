#include "model/weak_memory.hpp"

#include <algorithm>
#include <vector>

#include <heddle/explore.hpp>

#include "model/happens_before.hpp"

namespace heddle::explore::runtime {
namespace {

constexpr unsigned history_window = 16;

// Entry k: all that happens before any of the first k + 1 seq_cst fences.
std::vector<frozen_clock> fence_history;

// The stores that an access may use, newest first.
struct visible_stores {
  store* stores[history_window];
  unsigned count = 0;
};

// [intro.races] hides what is older than a store seen by anything that happens before the access.
// [atomics.order] adds, for a seq_cst access or one after a seq_cst fence, the stores used by
// earlier seq_cst accesses and those seen before earlier seq_cst fences.
[[gnu::noinline]] void walk_history(thread& self, store* newest, bool seq_cst,
                                    visible_stores& visible) {
  if (is_library_wait_table(self.pending.object)) return;
  const stamp fences = seq_cst ? no_fence : self.clock.latest_fence();
  const frozen_clock fenced = seq_cst       ? run.fenced
                              : fences == 0 ? nullptr
                                            : fence_history[static_cast<std::size_t>(fences) - 1];
  for (store* each = newest; each->older != nullptr && visible.count < history_window;) {
    if (each->fences_before_seq_cst_use < fences) return;
    for (const sighting* seen = &each->first_sighting; seen != nullptr; seen = seen->next) {
      if (self.knows(seen->thread, seen->when) || seen->when <= stamp_in(fenced, seen->thread)) {
        return;
      }
    }
    visible.stores[visible.count++] = each = each->older;
  }
}

[[gnu::always_inline]] inline void find_visible(thread& self, const location& at, bool seq_cst,
                                                visible_stores& visible) {
  visible.stores[visible.count++] = at.newest;
  if (at.user->seen != at.newest && worker.weak_memory) {
    walk_history(self, at.newest, seq_cst, visible);
  }
}

// Drops the stores that an update has already claimed, if `writes_after` holds for their value.
template <class Predicate>
void keep_writable(visible_stores& visible, Predicate writes_after) {
  unsigned kept = 1;
  const store* newer = visible.stores[0];
  for (unsigned i = 1; i < visible.count; ++i) {
    store* each = visible.stores[i];
    if (!newer->is_update || !writes_after(each->value)) visible.stores[kept++] = each;
    newer = each;
  }
  visible.count = kept;
}

void sight(thread& self, location& at, store& seen, order how) {
  if (std::exchange(at.user->seen, &seen) != &seen) {
    sighting*& list = seen.first_sighting.next;
    list = make_for_run<sighting>(list, self.id, self.now());
  }
  if (how == order::seq_cst && seen.fences_before_seq_cst_use == no_fence) {
    seen.fences_before_seq_cst_use = run.fence_count;
  }
}

[[gnu::always_inline]] inline void read_from(thread& self, location& at, store& source, order how) {
  sight(self, at, source, how);
  (acquires(how) ? self.clock : self.after_acquire_fence).join(source.released);
  if (worker.tracing) [[unlikely]]
    trace_read(source.value, at.newest->value, at.newest->step, &source != at.newest);
}

template <class T>
T& memory_of(thread& self) {
  return *static_cast<T*>(const_cast<void*>(self.pending.object));
}

// Code that is not instrumented may have written the atomic; its history then starts afresh.
template <class T>
[[gnu::always_inline]] inline location& open_atomic(thread& self, bool writes) {
  const T value = memory_of<T>(self);
  location& at = use_location(self, self.pending.object, sizeof(T), writes);
  if (at.newest == nullptr || static_cast<T>(at.newest->value) != value) [[unlikely]] {
    const frozen_clock released = at.newest != nullptr ? at.newest->released : at.released;
    at.newest = make_for_run<store>(value, nullptr, released, sighting{}, no_fence, 0U, false);
  }
  if (worker.tracing) [[unlikely]]
    trace_size(sizeof(T));
  return at;
}

template <class T>
void note_unchanged(thread& self, T value) {
  self.spin.note(self.pending.pc, self.pending.object, static_cast<std::uint64_t>(value),
                 std::min<unsigned>(sizeof(T), sizeof(std::uint64_t)));
}

[[gnu::noinline]] void call_watchers(const volatile void* object, word old, word value) {
  const unobserved scope;
  for (const watcher* each = run.watchers; each != nullptr; each = each->next) {
    if (each->object == object) {
      each->on_change(static_cast<std::uint64_t>(old), static_cast<std::uint64_t>(value));
    }
  }
}

template <class T>
[[gnu::always_inline]] inline void write_after(thread& self, location& at, store& previous, T value,
                                               bool is_update) {
  const order how = self.pending.ordering;
  const frozen_clock sequence = is_update ? previous.released : nullptr;
  const sighting own{nullptr, self.id, self.now()};
  const frozen_clock released =
      releases(how) ? publish(self, sequence) : merge(self.release_fence, sequence);
  auto* written =
      make_for_run<store>(value, &previous, released, own,
                          how == order::seq_cst ? run.fence_count : no_fence, run.steps, is_update);
  at.user->seen = written;
  const bool is_last = &previous == at.newest;
  if (worker.tracing) [[unlikely]]
    trace_write(value, at.newest->value, at.newest->step, !is_last);
  if (!is_last) [[unlikely]] {
    store* newer = at.newest;
    while (newer->older != &previous) newer = newer->older;
    newer->older = written;
    return note_change(self);
  }
  at.newest = written;
  memory_of<T>(self) = value;
  if (static_cast<T>(previous.value) == value) return note_unchanged(self, value);
  note_change(self);
  if (run.watchers != nullptr) [[unlikely]]
    call_watchers(self.pending.object, previous.value, value);
}

[[gnu::always_inline]] inline store& choose_predecessor(thread& self, const location& at) {
  visible_stores visible;
  find_visible(self, at, self.pending.ordering == order::seq_cst, visible);
  keep_writable(visible, [](word) { return true; });
  return *visible.stores[make_choice(choice::deviation, visible.count)];
}

}  // namespace

template <class T>
T atomic_model<T>::load(thread& self) {
  location& at = open_atomic<T>(self, false);
  visible_stores visible;
  find_visible(self, at, self.pending.ordering == order::seq_cst, visible);
  store& source = *visible.stores[make_choice(choice::deviation, visible.count)];
  read_from(self, at, source, self.pending.ordering);
  note_unchanged(self, static_cast<T>(source.value));
  return static_cast<T>(source.value);
}

template <class T>
void atomic_model<T>::write(thread& self, T value) {
  location& at = open_atomic<T>(self, true);
  write_after(self, at, choose_predecessor(self, at), value, false);
}

template <class T>
T atomic_model<T>::update(thread& self, update_kind kind, T operand) {
  location& at = open_atomic<T>(self, true);
  store& source = choose_predecessor(self, at);
  const auto old = static_cast<T>(source.value);
  read_from(self, at, source, self.pending.ordering);
  write_after(self, at, source, apply(kind, old, operand), true);
  return old;
}

template <class T>
bool atomic_model<T>::compare_exchange(thread& self, T& expected, T desired, order on_failure,
                                       bool weak) {
  // One that fails is only a read, and does not race with plain reads.
  location& at = open_atomic<T>(self, memory_of<T>(self) == expected);
  const order on_success = self.pending.ordering;
  const auto matches = [&](word value) { return static_cast<T>(value) == expected; };
  visible_stores visible;
  find_visible(self, at, on_success == order::seq_cst || on_failure == order::seq_cst, visible);
  keep_writable(visible, matches);
  const bool may_fail = weak && worker.how->spurious && matches(at.newest->value);
  const unsigned chosen = make_choice(choice::deviation, visible.count + may_fail);
  const bool spurious = chosen == visible.count;
  store& source = *visible.stores[spurious ? 0 : chosen];
  if (!spurious && matches(source.value)) {
    read_from(self, at, source, on_success);
    write_after(self, at, source, desired, true);
    return true;
  }
  read_from(self, at, source, on_failure);
  if (worker.tracing) [[unlikely]]
    trace_failed_cas(expected, on_failure, spurious);
  expected = static_cast<T>(source.value);
  note_unchanged(self, expected);
  return false;
}

template struct atomic_model<std::uint8_t>;
template struct atomic_model<std::uint16_t>;
template struct atomic_model<std::uint32_t>;
template struct atomic_model<std::uint64_t>;
template struct atomic_model<word>;

void perform_fence(thread& self) {
  const order how = self.pending.ordering;
  if (acquires(how)) self.clock.join(self.after_acquire_fence.view());
  if (how == order::seq_cst) {
    run.fenced = frozen_join(self.clock.view(), run.fenced);
    fence_history.resize(static_cast<std::size_t>(run.fence_count));
    fence_history.push_back(run.fenced);
    self.clock.latest_fence() = ++run.fence_count;
  }
  if (releases(how)) self.release_fence = publish(self);
  note_no_change(self);
}

void observe_latest(thread& self, const volatile void* address) {
  const location* at = find_location(address);
  if (at == nullptr || at->newest == nullptr || observed == nullptr) return;
  sighting*& list = at->newest->first_sighting.next;
  list = make_for_run<sighting>(list, self.id, self.now());
}

}  // namespace heddle::explore::runtime
