// What the executor asks of a queue.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace heddle {

inline constexpr std::size_t unbounded = std::numeric_limits<std::ptrdiff_t>::max();

// The largest capacities: of any queue, and of one that preallocates.
inline constexpr std::uint64_t capacity_limit = std::uint64_t{1} << 40;
inline constexpr std::uint64_t preallocated_capacity_limit = std::uint64_t{1} << 27;

enum class queue_order {
  fifo,          // successful pushes and pops are linearizable
  per_producer,  // one thread's elements leave in the order of its pushes
  priority,      // most urgent first, ties in order of arrival
  own,           // by a rule that the backend documents
};

enum class queue_progress {
  lock_free,  // a stalled thread keeps no other thread's push or pop from returning
  blocking,
};

// A backend never waits for room or for an element, and any thread may call it at any time.
//
// Queue(capacity)  Open and empty. The capacity is 1 or more, or `unbounded`.
// try_push(value)  False if full or closed. Then, and if it throws, `value` is untouched.
// try_pop()        Nothing if empty. The element's push happens before it.
//                  Either may fail without cause, but only while another call is in flight.
// size()           Counts every push and pop that precedes it in the seq_cst order; so each of them
//                  makes a seq_cst write that `size` reads, or all three take one mutex. It may
//                  also count a push that overlaps it, and miss such a pop.
// close()          No push succeeds any more, other than those that `size` now counts.
// reopen()         Undoes `close`; the two are never called at once.
//
// A backend that keeps state for each worker declares a class `consumer`, constructible from
// `Queue&` without throwing, with a `try_pop` of its own. A worker holds one all its life.
//
// A backend may declare `try_evict()`, a pop that `discard_oldest` uses in place of `try_pop`.
template <class Queue>
concept queue_backend = std::constructible_from<Queue, std::size_t> &&
                        requires(Queue& queue, typename Queue::value_type value) {
                          { Queue::order } -> std::convertible_to<queue_order>;
                          { Queue::progress } -> std::convertible_to<queue_progress>;
                          { Queue::preallocates } -> std::convertible_to<bool>;
                          { queue.try_push(std::move(value)) } -> std::same_as<bool>;
                          {
                            queue.try_pop()
                          } -> std::same_as<std::optional<typename Queue::value_type>>;
                          { std::as_const(queue).size() } -> std::same_as<std::size_t>;
                          queue.close();
                          queue.reopen();
                        };

namespace detail {

template <class Queue>
struct consumer_of {
  Queue& queue;

  explicit consumer_of(Queue& source) noexcept : queue(source) {}
  auto try_pop() { return queue.try_pop(); }
};

template <class Queue>
  requires requires { typename Queue::consumer; }
struct consumer_of<Queue> : Queue::consumer {
  explicit consumer_of(Queue& source) noexcept : Queue::consumer(source) {}
};

template <class Queue>
auto evict_from(Queue& queue) {
  if constexpr (requires { queue.try_evict(); }) {
    return queue.try_evict();
  } else {
    return queue.try_pop();
  }
}

inline std::size_t checked_size(const char* field, std::int64_t value, std::uint64_t least,
                                std::uint64_t most) {
  const auto size = static_cast<std::uint64_t>(value);
  if (value < 0 || size < least || size > most) {
    throw std::invalid_argument(std::string("heddle: ") + field + " must be from " +
                                std::to_string(least) + " to " + std::to_string(most) + ", not " +
                                std::to_string(value));
  }
  return static_cast<std::size_t>(size);
}

inline std::size_t checked_capacity(const char* field, std::int64_t value, std::uint64_t least,
                                    bool preallocates) {
  if (value != static_cast<std::int64_t>(unbounded)) {
    return checked_size(field, value, least,
                        preallocates ? preallocated_capacity_limit : capacity_limit);
  }
  if (preallocates) {
    throw std::invalid_argument(std::string("heddle: ") + field +
                                " must be given, since this backend preallocates");
  }
  return unbounded;
}

}  // namespace detail
}  // namespace heddle
