// A FIFO over a chain of fixed-size segments, with one locked instruction to push and one to pop.
//
// Each end is a cursor, whose position counts the slots claimed there. A thread claims a slot by
// compare-and-swap and touches the segment only afterwards; a segment is reused only when all its
// slots are vacated, so nothing else guards it. A cursor's `limit` caches how far claims may go:
// to the segment's end, and to the other cursor (plus the capacity, for the tail). Each side thus
// reads the other's cache line only on reaching its limit.
//
// It is not lock-free: a pop that has claimed a slot waits for that slot's producer, and a cursor's
// users wait for whoever moves it to the next segment.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <heddle/blocking_queue.hpp>
#include <heddle/detail/base/assertion.hpp>
#include <heddle/detail/base/cpu.hpp>
#include <heddle/detail/base/scope_exit.hpp>
#include <heddle/detail/base/spin.hpp>
#include <heddle/detail/base/thread_context.hpp>
#include <heddle/queues/detail/segment_store.hpp>

namespace heddle {
namespace detail {

template <class T, std::size_t Slots>
class segment_chain {
 public:
  using value_type = T;
  static constexpr queue_order order = queue_order::fifo;
  static constexpr queue_progress progress = queue_progress::blocking;
  static constexpr bool preallocates = false;

  explicit segment_chain(std::size_t capacity) noexcept : capacity_(capacity) {}

  ~segment_chain() {
    while (try_pop()) {
    }
    // The tail moves on before a claim that may then fail, so it can be one segment ahead.
    for (segment_type* rest = first_unretired(); rest != nullptr;) {
      delete std::exchange(rest, rest->next);
    }
  }

  bool try_push(T&& value) { return try_emplace(std::move(value)); }

  template <class Source>
  bool try_emplace(Source&& source) {
    const auto [part, index, room] = claim<&segment_chain::raise_tail_limit>(tail_);
    if (part == nullptr) return false;
    // A locked instruction waits for earlier stores, so their lines must have arrived by then.
    if (index + lookahead < Slots) prefetch_for_write(&part->cells[index + lookahead]);
    part->cells[index].put(std::forward<Source>(source));
    part->filled[index].store(part->stamp, std::memory_order_release);
    return true;
  }

  std::optional<T> try_pop() noexcept {
    const place claimed = claim<&segment_chain::raise_head_limit>(head_);
    if (claimed.part == nullptr) return std::nullopt;
    // Only slots that are claimed already: the others' lines are about to be written.
    if (claimed.room > lookahead)
      prefetch_for_write(&claimed.part->cells[claimed.index + lookahead]);
    if (!is_filled(claimed)) [[unlikely]] {
      await_producer(claimed);
    }
    const scope_exit vacate([claimed] {
      claimed.part->vacated[claimed.index].store(claimed.part->stamp, std::memory_order_release);
    });
    return claimed.part->cells[claimed.index].take();
  }

  std::size_t size() const noexcept {
    const std::uint64_t head = head_.position.load();  // first, so that a false 0 is impossible
    return std::min<std::uint64_t>(tail_position() - head, capacity_);
  }

  // audit: every write that `size` reads is seq_cst, so that they have one order
  void close() noexcept { tail_.position.fetch_or(closed); }
  void reopen() noexcept { tail_.position.fetch_and(~closed); }

 private:
  using segment_type = segment<T, Slots>;

  // In the tail's position, where it puts every claim past the limit.
  static constexpr std::uint64_t closed = std::uint64_t{1} << 63;
  // In a cursor's end, while one thread moves the cursor on.
  static constexpr std::uint64_t moving = std::uint64_t{1} << 63;
  static constexpr std::size_t lookahead = 16;

  struct alignas(writer_spacing) cursor {
    std::atomic<std::uint64_t> position{0};
    // Every value ever stored stays valid, so racing stores need no order.
    std::atomic<std::uint64_t> limit{0};
    // The other cursor as last seen, plus the capacity for the tail. The same holds for it.
    std::atomic<std::uint64_t> bound{0};
    // The position past `part`. It changes only when `position` has reached it.
    std::atomic<std::uint64_t> end{0};
    std::atomic<segment_type*> part{nullptr};
  };

  struct place {
    segment_type* part;
    std::size_t index;
    std::uint64_t room;  // from this slot to the cursor's limit
  };

  template <bool (segment_chain::*RaiseLimit)()>
  place claim(cursor& at) {
    for (bool has_lost = false;;) {
      std::uint64_t position = at.position.load(std::memory_order_relaxed);
      // Acquire: from `raise_limit`, so `part` is no older than the limit. If it is newer, the
      // position has moved on and the swap fails.
      const std::uint64_t limit = at.limit.load(std::memory_order_acquire);
      if (position < limit) [[likely]] {
        segment_type* part = at.part.load(std::memory_order_relaxed);
        if (at.position.compare_exchange_strong(position, position + 1)) [[likely]] {
          HEDDLE_ASSERT(part != nullptr);
          return {part, static_cast<std::size_t>(position % Slots), limit - position};
        }
        this_context().crowd.pause(at.position, std::exchange(has_lost, true));
      } else if (!(this->*RaiseLimit)()) {
        return {nullptr, 0, 0};
      }
    }
  }

  // False if closed or full.
  [[gnu::cold, gnu::noinline]] bool raise_tail_limit() {
    return raise_limit(
        tail_,
        [this](std::uint64_t /*tail*/) {
          // Not `unbounded` itself, which a position soon passes where `size_t` has 32 bits.
          return capacity_ == unbounded ? closed - 1 : head_.position.load() + capacity_;
        },
        [this](std::uint64_t end) { move_tail(end); });
  }

  // False if empty.
  [[gnu::noinline]] bool raise_head_limit() noexcept {
    return raise_limit(
        head_,
        [this](std::uint64_t head) {
          return this_context().pace.look(head, [this] { return tail_position(); });
        },
        [this](std::uint64_t end) { move_head(end); });
  }

  template <class ReadBound, class Move>
  bool raise_limit(cursor& at, ReadBound read_bound, Move move) {
    for (straggler_backoff backoff;;) {
      const std::uint64_t position = at.position.load();
      // Acquire: from the store below, which passes on what its thread saw of the other cursor.
      std::uint64_t bound = at.bound.load(std::memory_order_acquire);
      if (position >= bound) {
        bound = read_bound(position);
        if (position >= bound) return false;
        at.bound.store(bound, std::memory_order_release);
      }
      const std::uint64_t end = at.end.load(std::memory_order_acquire);  // from `move_on`
      if (end == position) {
        move(end);
      } else if ((end & moving) != 0) {
        backoff.pause();
      } else {
        at.limit.store(std::min(end, bound), std::memory_order_release);
        prefetch_run(at, position, std::min(end, bound) - position);
        return true;
      }
    }
  }

  void move_tail(std::uint64_t end) {
    segment_type* fresh = store_.obtain();
    const bool moved = move_on(tail_, end, [&](segment_type* last) {
      return (last != nullptr ? last->next : first_) = fresh;
    });
    if (!moved) store_.return_unused(fresh);
  }

  void move_head(std::uint64_t end) noexcept {
    segment_type* spent = nullptr;
    move_on(head_, end, [&](segment_type* last) {
      spent = last;
      // The tail has claimed a slot past `last`, and that published the link.
      return last != nullptr ? last->next : first_;
    });
    if (spent != nullptr) store_.retire(spent);
  }

  // The segment may be gone by now, but a prefetch reads nothing.
  void prefetch_run(const cursor& at, std::uint64_t position, std::uint64_t length) const noexcept {
    const segment_type* part = at.part.load(std::memory_order_relaxed);
    const std::size_t first = position % Slots;
    const std::size_t end = std::min<std::uint64_t>(first + length, Slots);
    for (std::size_t index = first; index < end; index += cache_line) {
      if (&at == &tail_) {
        prefetch_for_write(&part->filled[index]);
      } else {
        prefetch(&part->filled[index]);
      }
    }
    for (std::size_t index = first; index < std::min(end, first + lookahead); ++index) {
      prefetch_for_write(&part->cells[index]);
    }
  }

  // False if another thread does it.
  template <class Successor>
  static bool move_on(cursor& at, std::uint64_t end, Successor successor) noexcept {
    // The caller has acquired this value of `end` already, in `raise_limit`.
    if (!at.end.compare_exchange_strong(end, end | moving, std::memory_order_relaxed)) return false;
    at.part.store(successor(at.part.load(std::memory_order_relaxed)), std::memory_order_relaxed);
    at.end.store(end + Slots, std::memory_order_release);
    return true;
  }

  std::uint64_t tail_position() const noexcept { return tail_.position.load() & ~closed; }

  static bool is_filled(place at) noexcept {
    // Acquire: from the store that ends a push.
    return at.part->filled[at.index].load(std::memory_order_acquire) == at.part->stamp;
  }

  [[gnu::noinline]] static void await_producer(place at) noexcept {
    for (straggler_backoff backoff; !is_filled(at);) backoff.pause();
  }

  segment_type* first_unretired() const noexcept {
    segment_type* part = head_.part.load(std::memory_order_relaxed);
    return part != nullptr ? part : first_;
  }

  const std::uint64_t capacity_;
  segment_type* first_ = nullptr;  // written once, by the tail's first move
  cursor tail_;
  cursor head_;
  segment_store<segment_type> store_;
};

template <class T, std::size_t Slots>
inline constexpr bool emplaces<segment_chain<T, Slots>> = true;

template <class T>
using default_segment_chain = segment_chain<T, slots_in_segment<T>>;

}  // namespace detail

// The default backend: a FIFO that grows and shrinks by segments.
template <class T>
class segmented_queue : public blocking_queue<detail::default_segment_chain, T> {
 public:
  using blocking_queue<detail::default_segment_chain, T>::blocking_queue;
  using adds_only_waiting = segmented_queue;
};

}  // namespace heddle
