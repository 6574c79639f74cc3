// A user's bare queue, and what heddle_check_queue() was told of it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <heddle/queue_backend.hpp>
#include <heddle/queues/detail/bare_queue.hpp>

namespace heddle::verify {

template <template <class> class Queue>
using user_queue = detail::bare_queue<Queue<int*>, int*>;

struct queue_claims {
  queue_order order;
  bool exact_empty;
  std::size_t rank_error;
  std::size_t delay;
  queue_progress progress;
  std::vector<std::string> suppressions;
};

}  // namespace heddle::verify
