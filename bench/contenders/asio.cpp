// Boost.Asio's thread_pool.

#include <boost/asio/defer.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "bench/workloads/adapted_pool.hpp"

namespace heddle::bench {
namespace {

class asio_pool {
 public:
  static bool takes(const load& what) { return !what.bounded(); }

  explicit asio_pool(const load& what) : pool_(what.workers) {}

  template <class Task>
  void post(Task task) {
    boost::asio::post(pool_, std::move(task));
  }

  template <class Task>
  auto submit(Task task) {
    return submit_with_promise(*this, std::move(task));
  }

  // defer queues on the worker, which takes the pool's lock once for both when its task ends.
  template <class Task>
  void fork(Task left, Task right) {
    boost::asio::defer(pool_, std::move(left));
    boost::asio::defer(pool_, std::move(right));
  }

 private:
  boost::asio::thread_pool pool_;
};

const bool asio_entered = enter_pool<asio_pool>("asio", role::peer);

}  // namespace
}  // namespace heddle::bench
