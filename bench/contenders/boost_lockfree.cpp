// Boost.Lockfree's queue, with its nodes allocated beforehand.

#include <boost/lockfree/queue.hpp>

#include "bench/workloads/queue_workloads.hpp"

// Elsewhere its tagged pointers take 16 bytes, and need libatomic, which may use locks.
#if defined(BOOST_LOCKFREE_PTR_COMPRESSION) || __SIZEOF_POINTER__ == 4

namespace heddle::bench {
namespace {

template <class T>
struct boost_queue : boost::lockfree::queue<T> {
  using boost::lockfree::queue<T>::queue;

  bool try_push(const T& item) { return this->bounded_push(item); }
  bool try_pop(T& item) { return this->pop(item); }
};

const bool boost_lockfree_entered = enter_queue_peer<boost_queue>("boost-lockfree");

}  // namespace
}  // namespace heddle::bench

#endif
