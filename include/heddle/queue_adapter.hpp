#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <heddle/detail/base/scope_exit.hpp>
#include <heddle/place_counter.hpp>
#include <heddle/queue_backend.hpp>
#include <heddle/queues/detail/bare_queue.hpp>

#pragma GCC diagnostic push
#ifndef __clang__  // g++ warns of a `Bare` from an unnamed namespace
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace heddle {

// Makes a backend of a queue that has only a push and a pop, for any number of threads:
//
//     template <class T>
//     using mine = heddle::queue_adapter<my_queue, T, heddle::queue_order::fifo>;
//
// `Bare` holds only pointers: each element is moved to the heap. See docs/checking-a-queue.md.
template <template <class> class Bare, class T, queue_order Order = queue_order::own>
class queue_adapter {
  using bare = detail::bare_queue<Bare<T*>, T*>;

 public:
  using value_type = T;                        // it moves without throwing
  static constexpr queue_order order = Order;  // what you say of `Bare`
  // Whatever `Bare` is: a stalled call keeps its place, and a shutdown waits for that.
  static constexpr queue_progress progress = queue_progress::blocking;
  static constexpr bool preallocates = bare::bounded;  // if the push of `Bare` returns bool

  // Throws std::invalid_argument for a bad capacity, or one above a size that `Bare` has built in.
  explicit queue_adapter(std::size_t capacity)
      : places_(detail::checked_capacity("capacity", static_cast<std::int64_t>(capacity), 1,
                                         preallocates)),
        boxes_(bare::slots_for(capacity)) {
    if constexpr (bare::bounded && !bare::sized) {
      if (const std::size_t room = boxes_.room(capacity); room < capacity) {
        throw std::invalid_argument("heddle: the capacity is " + std::to_string(capacity) +
                                    ", but this queue holds only " + std::to_string(room));
      }
    }
  }

  ~queue_adapter() {
    while (places_.taken() != 0 && try_pop()) {
    }
  }

  // False if full or closed. Then, and if it throws, `value` is as it was.
  bool try_push(T&& value) {
    if (!places_.take()) return false;
    T* box = nullptr;
    bool pushed = false;
    const detail::scope_exit undo([&] {
      if (pushed) return;
      if (box != nullptr) {
        std::destroy_at(std::addressof(value));  // since it need not be assignable
        std::construct_at(std::addressof(value), std::move(*box));
        delete box;
      }
      places_.give_back();
    });
    box = new T(std::move(value));
    pushed = boxes_.try_push(box);
    return pushed;
  }

  // Nothing if empty.
  std::optional<T> try_pop() {
    const std::unique_ptr<T> box(boxes_.try_pop().value_or(nullptr));
    if (!box) return std::nullopt;
    places_.give_back();
    return std::optional<T>(std::in_place, std::move(*box));
  }

  // Also counts the calls in flight.
  std::size_t size() const noexcept { return places_.taken(); }
  // Makes pushes fail.
  void close() noexcept { places_.close(); }
  // Undoes `close`.
  void reopen() noexcept { places_.reopen(); }

 private:
  place_counter places_;
  bare boxes_;
};

}  // namespace heddle

#pragma GCC diagnostic pop
