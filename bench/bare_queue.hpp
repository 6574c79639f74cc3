// Enters a queue in heddle-bench's `queues` set, with nothing between it and the timed loops:
//
//   const bool entered = heddle::bench::enter_bare_queue<my_queue<std::uint64_t>>("mine");
//
// The queue has:
//
//   Queue(capacity) or Queue()   It is never given more than `capacity` items to hold.
//   bool try_push(item)          False if it is full.
//   bool try_pop(item&)          False if it is empty. Or std::optional<item> try_pop().
//
// It may have:
//
//   Queue::value_type            The item: an integer of 32 bits or more, else std::uint64_t.
//                                Items run from 1 to 2^29.
//   Queue::producer(queue)       One thread's handle, whose try_push is then used.
//   Queue::consumer(queue)       The same for try_pop.
#pragma once

#include <string>

#include "bench/workloads/queue_loops.hpp"

namespace heddle::bench {

template <class Queue>
bool enter_bare_queue(const std::string& name, role side = role::backend) {
  return enter_queue_trials(name, side, queue_loops<Queue>::make);
}

}  // namespace heddle::bench
