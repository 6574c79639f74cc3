#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

#include <heddle/executor.hpp>

namespace heddle {

// A copyable handle to an executor with any backend, at the price of one virtual call for each
// task.
class any_executor : public executor_interface<detail::pool> {
 public:
  // Refers to the executor. If that is destroyed first, the handle sees a terminated pool.
  template <template <class> class Queue>
  any_executor(executor<Queue>& borrowed) noexcept : executor_interface(borrowed.pool_) {}

  // Owns the executor, which is destroyed with the last copy of the handle.
  template <template <class> class Queue>
  any_executor(executor<Queue>&& owned)
      : any_executor(std::make_shared<executor<Queue>>(std::move(owned))) {}

  template <template <class> class Queue>
  any_executor(const std::shared_ptr<executor<Queue>>& shared)
      : executor_interface({shared, shared ? shared->pool_.get() : nullptr}) {
    if (!pool_) throw std::invalid_argument("heddle: any_executor was given no executor");
  }
};

}  // namespace heddle
