// Awkward element types, and one interface over a queue of any of them, so that the tests of the
// standalone queues are compiled once.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "verify/tests/contract/support/fixture.hpp"

namespace heddle::contract {

inline std::atomic<int> live_elements{0};

template <std::size_t Size, std::size_t Alignment, bool NothrowMove>
class alignas(Alignment) element {
 public:
  explicit element(int number) : number_(number) { ++live_elements; }
  element(element&& other) noexcept(NothrowMove) : element(other.release()) {
    if (reinterpret_cast<std::uintptr_t>(this) % Alignment != 0) ADD_FAILURE() << "misaligned";
  }
  // Only an element whose move may throw has to be assignable.
  element& operator=(element&& other) noexcept(NothrowMove)
    requires(!NothrowMove)
  {
    number_ = other.release();
    return *this;
  }
  ~element() { --live_elements; }

  int operator*() const { return number_; }

 private:
  int release() { return std::exchange(number_, -1); }

  int number_;
  [[maybe_unused]] char padding_[Size];
};

class number_queue {
 public:
  virtual ~number_queue() = default;

  // With no timeout these are the `try_` calls, and with `forever` the untimed ones.
  virtual bool push(int number, std::optional<timeout> span = {}) = 0;
  virtual std::optional<int> pop(std::optional<timeout> span = {}) = 0;
  virtual void close() = 0;
  virtual std::size_t size() const = 0;
};

template <class Queue>
class number_queue_on final : public number_queue {
 public:
  explicit number_queue_on(std::size_t capacity) : queue_(capacity) {}

  bool push(int number, std::optional<timeout> span) override {
    typename Queue::value_type value(number);
    const bool pushed = !span                         ? queue_.try_push(std::move(value))
                        : *span == timeout::forever() ? queue_.push(std::move(value))
                                                      : queue_.push_for(std::move(value), *span);
    // NOLINTNEXTLINE(bugprone-use-after-move): a push that fails must not move
    if (!pushed && *value != number) ADD_FAILURE() << "a failed push took its argument";
    return pushed;
  }

  std::optional<int> pop(std::optional<timeout> span) override {
    const auto value = !span                         ? queue_.try_pop()
                       : *span == timeout::forever() ? queue_.pop()
                                                     : queue_.pop_for(*span);
    return value ? std::optional<int>(**value) : std::nullopt;
  }

  void close() override { queue_.close(); }
  std::size_t size() const override { return queue_.size(); }

 private:
  Queue queue_;
};

struct queue_kind {
  std::string backend;
  std::string element;
  std::unique_ptr<number_queue> (*make)(std::size_t capacity);

  friend void PrintTo(const queue_kind& kind, std::ostream* out) {
    *out << as_test_name(kind.backend) << "_of_" << kind.element;
  }
};

template <class Queue>
std::unique_ptr<number_queue> make_number_queue(std::size_t capacity) {
  return std::unique_ptr<number_queue>(new number_queue_on<Queue>(capacity));
}

// The backend with each element type, if it is usable without a pool. All are move-only.
template <template <class> class Queue>
void add_kinds_of(std::string_view name, std::vector<queue_kind>& kinds) {
  if constexpr (Queue<task>::order != queue_order::own) {
    const std::string backend(name);
    kinds.push_back({backend, "non_assignable", make_number_queue<Queue<element<1, 4, true>>>});
    kinds.push_back({backend, "throwing_move", make_number_queue<Queue<element<1, 4, false>>>});
    kinds.push_back(
        {backend, "large_over_aligned", make_number_queue<Queue<element<17000, 256, true>>>});
  }
}

}  // namespace heddle::contract
