// Checks a history of calls on a queue against the order that the queue declares. It needs only the
// standard library, so a test under the explorer can use it too.
//
// The calls must have one order, consistent with their times, in which each is right for a plain
// bounded queue. Only a push or pop that fails, or a `size`, is excused by overlapping another
// call. `queue_terms` asks more or less of a queue that is no backend.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <heddle/queue_backend.hpp>

namespace heddle::verify {

enum class queue_call { push, pop, evict, size, close, reopen };

struct queue_event {
  queue_call call = queue_call::push;
  bool succeeded = true;
  int value = 0;  // the element, which no other push has; or the size
  int urgency = 0;
  std::uint64_t began = 0;  // by one clock that never shows a time twice
  std::uint64_t ended = 0;
};

using queue_history = std::vector<std::vector<queue_event>>;  // by thread, from an empty queue

struct queue_terms {
  bool exact_capacity = true;          // or else a push may succeed beyond it
  bool exact_empty = false;            // a pop that fails has no excuse
  std::size_t rank_error = unbounded;  // the most older elements that a pop may pass
  std::size_t delay = unbounded;       // the most later elements that may pass one

  bool bounds_overtaking() const { return rank_error != unbounded || delay != unbounded; }
};

class plain_queue {
 public:
  // False if the event could not have happened now.
  bool accepts(const queue_event& event, std::size_t thread, queue_order order,
               std::size_t capacity, const queue_terms& terms) {
    switch (event.call) {
      case queue_call::push: {
        const bool full = entries_.size() >= capacity;
        if (!event.succeeded) return closed_ || full;
        if (closed_ || (full && terms.exact_capacity)) return false;
        insert({order == queue_order::per_producer ? static_cast<int>(thread)
                : order == queue_order::priority   ? event.urgency
                : order == queue_order::own        ? event.value
                                                   : 0,
                event.value},
               terms);
        return true;
      }
      case queue_call::pop:
      case queue_call::evict:
        return event.succeeded ? remove(event, order, terms) : entries_.empty();
      case queue_call::size:
        return event.value == std::ssize(entries_);
      default:
        closed_ = event.call == queue_call::close;
        return true;
    }
  }

  // The rank error of a pop that took this element now, and the longest delay after it. Only under
  // terms that bound overtaking.
  std::pair<std::size_t, std::size_t> overtaking_by(int value) const {
    const auto found = std::ranges::find(entries_, value, &entry::value);
    // Whatever has passed an element has passed the oldest too.
    const std::size_t delay = found == entries_.begin() ? 0 : entries_.front().passed + 1;
    return {static_cast<std::size_t>(found - entries_.begin()), delay};
  }

  auto operator<=>(const plain_queue&) const = default;

 private:
  // Elements leave each lane in order of arrival.
  struct entry {
    int lane;
    int value;
    unsigned passed = 0;

    auto operator<=>(const entry&) const = default;
  };

  // Sorted by lane where the order between lanes does not matter, so that fewer states differ.
  void insert(entry added, const queue_terms& terms) {
    if (terms.bounds_overtaking()) return entries_.push_back(added);
    entries_.insert(std::ranges::upper_bound(entries_, added.lane, {}, &entry::lane), added);
  }

  bool remove(const queue_event& event, queue_order order, const queue_terms& terms) {
    const auto found = std::ranges::find(entries_, event.value, &entry::value);
    if (found == entries_.end()) return false;
    if (found != std::ranges::find(entries_, found->lane, &entry::lane)) return false;
    const entry& due = event.call == queue_call::evict ? entries_.front() : entries_.back();
    if (order == queue_order::priority && found->lane != due.lane) return false;
    if (terms.bounds_overtaking()) {
      const auto [rank_error, delay] = overtaking_by(event.value);
      if (rank_error > terms.rank_error || delay > terms.delay) return false;
      std::for_each(entries_.begin(), found, [](entry& older) { ++older.passed; });
    }
    entries_.erase(found);
    return true;
  }

  std::vector<entry> entries_;
  bool closed_ = false;
};

inline bool is_excused(const queue_event& event, const queue_history& history,
                       const queue_terms& terms) {
  if (event.succeeded && event.call != queue_call::size) return false;
  if (terms.exact_empty && event.call == queue_call::pop) return false;
  return std::ranges::any_of(history, [&](const auto& thread) {
    return std::ranges::any_of(thread, [&](const queue_event& other) {
      return &other != &event && other.began < event.ended && event.began < other.ended;
    });
  });
}

// The work grows exponentially with the number of overlapping pushes, so keep those to a few dozen.
// A lost element shows only if the history ends with a pop that fails.
inline bool is_consistent(const queue_history& history, queue_order order, std::size_t capacity,
                          const queue_terms& terms = {}) {
  // How many of each thread's events have been placed, and the queue after them.
  using prefix = std::pair<std::vector<std::size_t>, plain_queue>;
  const auto may_be_next = [&](const queue_event& event, const std::vector<std::size_t>& placed) {
    for (std::size_t thread = 0; thread < history.size(); ++thread) {
      if (placed[thread] == history[thread].size()) continue;
      if (history[thread][placed[thread]].ended < event.began) return false;
    }
    return true;
  };

  std::size_t events = 0;
  for (const auto& thread : history) events += thread.size();
  std::set<prefix> possible{{std::vector<std::size_t>(history.size()), {}}};
  for (; events > 0 && !possible.empty(); --events) {
    for (const auto& [placed, queue] : std::exchange(possible, {})) {
      for (std::size_t thread = 0; thread < history.size(); ++thread) {
        if (placed[thread] == history[thread].size()) continue;
        const queue_event& event = history[thread][placed[thread]];
        if (!may_be_next(event, placed)) continue;
        prefix longer{placed, queue};
        ++longer.first[thread];
        if (is_excused(event, history, terms) ||
            longer.second.accepts(event, thread, order, capacity, terms)) {
          possible.insert(std::move(longer));
        }
      }
    }
  }
  return !possible.empty();
}

// A line for each event: "thread 1, 4-7: push 3"
inline std::string describe(const queue_history& history) {
  static constexpr const char* names[] = {"push", "pop", "evict", "size", "close", "reopen"};
  std::string text;
  for (std::size_t thread = 0; thread < history.size(); ++thread) {
    for (const queue_event& event : history[thread]) {
      text += "thread " + std::to_string(thread) + ", " + std::to_string(event.began) + "-" +
              std::to_string(event.ended) + ": " + names[static_cast<int>(event.call)];
      if (event.succeeded && event.call < queue_call::close)
        text += " " + std::to_string(event.value);
      if (event.urgency != 0) text += " at urgency " + std::to_string(event.urgency);
      text += event.succeeded ? "\n" : " failed\n";
    }
  }
  return text;
}

}  // namespace heddle::verify
