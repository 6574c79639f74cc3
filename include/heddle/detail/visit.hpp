#pragma once

#include <memory>
#include <mutex>

#include <heddle/detail/pool.hpp>
#include <heddle/detail/seat.hpp>

namespace heddle::detail {

// Seats a thread that is about to hold one of the pool's tasks. Until the visit ends the pool is
// not idle, does not terminate and stays in memory.
class pool::visit {
 public:
  // Releases the lock.
  visit(pool& host, lock_type& lock) noexcept
      : host_(host.shared_from_this()), scope_(host, place) {
    host.seats_.add(place);
    ++host.visitors_;
    lock.unlock();
  }

  ~visit() {
    lock_type lock(host_->mutex_);
    host_->unseat(place);
    --host_->visitors_;
    host_->settle(lock);
  }

  seat place;

 private:
  std::shared_ptr<pool> host_;
  seated_scope scope_;
};

}  // namespace heddle::detail
