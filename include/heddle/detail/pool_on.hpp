#pragma once

#include <algorithm>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <heddle/detail/admission.hpp>
#include <heddle/detail/fates.hpp>
#include <heddle/detail/lifecycle.hpp>
#include <heddle/detail/pool.hpp>
#include <heddle/detail/worker_loop.hpp>
#include <heddle/detail/worker_set.hpp>
#include <heddle/queue_backend.hpp>

namespace heddle::detail {

// A pool with its queue. Only the push and the workers' loop are compiled for each backend.
template <queue_backend Queue>
class pool_on final : public pool {
 public:
  explicit pool_on(options settings)
      : pool(std::move(settings), Queue::preallocates), queue_(make_queue(capacity())) {
    queue_.close();
  }

  bool queue_push(task& entry) override { return queue_.try_push(std::move(entry)); }

 private:
  static Queue make_queue(std::size_t capacity) {
    try {
      return Queue(std::max<std::size_t>(capacity, 1));  // a hand-off never opens its queue
    } catch (const std::bad_alloc&) {
      if (!Queue::preallocates) throw;
      throw std::invalid_argument("heddle: there is no memory for a queue_capacity of " +
                                  std::to_string(capacity));
    }
  }

  std::optional<task> queue_pop() noexcept override { return queue_.try_pop(); }
  std::optional<task> queue_evict() noexcept override { return evict_from(queue_); }
  std::size_t queue_size() const noexcept override { return queue_.size(); }
  void queue_close() noexcept override { queue_.close(); }
  void queue_reopen() noexcept override { queue_.reopen(); }

  void serve(worker& self) noexcept override {
    consumer_of<Queue> source(queue_);
    work(self, queue_, source);
  }

  alignas(writer_spacing) Queue queue_;
};

}  // namespace heddle::detail
