#include "verify/tests/properties/queue_trial.hpp"
#include "verify/tools/backends.hpp"

namespace heddle::verify {

std::vector<queue_kind> all_queues() {
  detail::os::usable_cpus();  // or each of the explorer's runs would read the cgroup's files again
  std::vector<queue_kind> kinds = guests<queue_kind>;
  for_each_backend([&]<template <class> class Queue>(std::string_view name) {
    kinds.push_back(kind_of<Queue<element>>(name));
  });
#ifndef HEDDLE_GUESTS_ONLY
  kinds.push_back(kind_of<tiny_segments<element>>("tiny segments"));
  kinds.push_back(kind_of<detail::stealing_deques<element, 4>>("tiny deques"));
  kinds.push_back(kind_of<tiny_rings<element>>("tiny rings"));
#endif
  return kinds;
}

}  // namespace heddle::verify
