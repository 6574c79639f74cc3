// Enters the user's bare queues in heddle-bench.
#ifdef HEDDLE_USER_QUEUES
#include <bit>
#include <cstdint>

#include <heddle_user_queues.hpp>

#include "bench/bare_queue.hpp"

namespace heddle::verify {

// Each number travels as an aligned pointer, which leads nowhere.
template <class Queue>
struct numbers_through {
  static constexpr std::uintptr_t spacing = 8;

  explicit numbers_through(std::size_t capacity) : queue(std::bit_ceil(capacity)) {}

  bool try_push(std::uint64_t item) {
    return queue.try_push(reinterpret_cast<int*>(item * spacing));
  }

  bool try_pop(std::uint64_t& item) {
    const std::optional<int*> taken = queue.try_pop();
    if (taken) item = reinterpret_cast<std::uintptr_t>(*taken) / spacing;
    return taken.has_value();
  }

  Queue queue;
};

const bool queues_timed = for_each_user_queue([]<class Queue>(std::string_view name, const auto&) {
  bench::enter_bare_queue<numbers_through<Queue>>(std::string(name));
});

}  // namespace heddle::verify
#endif
