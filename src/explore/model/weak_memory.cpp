#include "model/weak_memory.hpp"

#include <vector>

#include <heddle/explore.hpp>

namespace heddle::explore::runtime {
namespace {

constexpr unsigned history_window = 16;

// Entry k: all that happens before any of the first k + 1 seq_cst fences.
std::vector<frozen_clock> fence_history;

// [intro.races] hides what is older than a store seen by anything that happens before the access.
// [atomics.order] adds, for a seq_cst access or one after a seq_cst fence, the stores used by
// earlier seq_cst accesses and those seen before earlier seq_cst fences.
bool hides_older_stores(const store& newer, thread& self, bool seq_cst) {
  const stamp fences = seq_cst ? no_fence : self.clock.latest_fence();
  if (newer.older == nullptr || newer.fences_before_seq_cst_use < fences) return true;
  if (newer.sightings.any_within(self.clock.view())) return true;
  if (fences == 0 || run.fenced == nullptr) return false;
  return newer.sightings.any_within(seq_cst ? run.fenced
                                            : fence_history[static_cast<std::size_t>(fences) - 1]);
}

}  // namespace

store* choose_among_history(thread& self, store& newest, const history_use& use) {
  store* options[history_window + 1];
  options[0] = &newest;
  unsigned count = 1;
  if (worker.weak_memory && !is_library_wait_table(self.pending.object)) {
    for (store* newer = &newest;
         count < history_window && !hides_older_stores(*newer, self, use.seq_cst);
         newer = newer->older) {
      const bool would_write =
          use.writes && (use.expected == nullptr || *use.expected == newer->older->value);
      if (!would_write || !newer->is_update) options[count++] = newer->older;
    }
  }
  if (use.may_fail && worker.how->spurious) options[count++] = nullptr;
  return options[make_choice(choice::deviation, count)];
}

void insert_into_history(location& at, store& inserted) {
  store* newer = at.newest;
  while (newer->older != inserted.older) newer = newer->older;
  newer->older = &inserted;
}

void restart_history(location& at, word value) {
  const frozen_clock released = at.newest != nullptr ? at.newest->released : at.released;
  at.newest =
      make_for_run<store>(sighting_set{}, value, nullptr,
                          released != nullptr ? released : &empty_clock, no_fence, 0U, false);
}

void call_watchers(const volatile void* object, word old, word value) {
  const unobserved scope;
  for (const watcher* each = run.watchers; each != nullptr; each = each->next) {
    if (each->object == object) {
      each->on_change(static_cast<std::uint64_t>(old), static_cast<std::uint64_t>(value));
    }
  }
}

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
  if (at != nullptr && at->newest != nullptr && observed != nullptr)
    at->newest->sightings.add(self);
}

}  // namespace heddle::explore::runtime
