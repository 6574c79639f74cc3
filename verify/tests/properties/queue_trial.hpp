// Makes generated calls on a queue, and checks their history.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <heddle/priority.hpp>
#include <heddle/queue_backend.hpp>

#include "verify/tests/properties/history.hpp"
#include "verify/tests/properties/property.hpp"

namespace heddle::verify {

struct element {
  int value;
  int level;
  bool stalls;  // when moved, so that calls overlap even on one CPU
  std::shared_ptr<void> ticket;

  element(int number, int urgency, bool slow, std::shared_ptr<void> counted)
      : value(number), level(urgency), stalls(slow), ticket(std::move(counted)) {}
  element(element&& other) noexcept : element(other.value, other.level, other.stalls, nullptr) {
    if (stalls) std::this_thread::sleep_for(std::chrono::microseconds(1));
    ticket = std::move(other.ticket);
  }
  element& operator=(element&&) noexcept = default;

  priority urgency() const { return priority{level}; }
};

// Any queue, so that the rest is compiled once.
struct erased_queue {
  using pop_call = std::function<std::optional<element>()>;

  std::function<bool(element&)> push;
  pop_call pop;
  pop_call evict;
  std::function<pop_call()> attach_consumer;
  std::function<std::size_t()> size;
  std::function<void(bool)> set_open;

  // It has only a push and a pop.
  bool is_bare() const { return !size; }
};

struct queue_kind {
  std::string name;
  queue_order order;
  bool preallocates;
  std::function<erased_queue(std::size_t capacity)> make;
  queue_progress progress = queue_progress::blocking;
  queue_terms terms{};
  std::optional<std::size_t> room{};  // of a queue that ignores the capacity
};

template <class Queue>
erased_queue make_erased(std::size_t capacity) {
  const auto owner = std::make_shared<Queue>(capacity);
  Queue* const queue = owner.get();
  return {.push = [queue](element& pushed) { return queue->try_push(std::move(pushed)); },
          .pop = [queue] { return queue->try_pop(); },
          .evict = [queue] { return detail::evict_from(*queue); },
          .attach_consumer = [queue]() -> erased_queue::pop_call {
            return [source = std::make_shared<detail::consumer_of<Queue>>(*queue)] {
              return source->try_pop();
            };
          },
          .size = [queue] { return queue->size(); },
          .set_open = [owner](bool open) { open ? owner->reopen() : owner->close(); }};
}

template <class Queue>
queue_kind kind_of(std::string_view name) {
  return {std::string(name), Queue::order, Queue::preallocates, make_erased<Queue>,
          Queue::progress};
}

// Every backend, and those that have segments, deques or rings once more with tiny ones.
std::vector<queue_kind> all_queues();

complaint run_sequentially(const queue_kind& kind, const choices& input);

// The last steps are dealt out to three threads. Those before them bring the queue to some state.
complaint run_concurrently(const queue_kind& kind, const choices& input, std::size_t each = 7);

}  // namespace heddle::verify
