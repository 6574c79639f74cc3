// The one list of backends. Every test and tool is driven from it.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/heddle.hpp>
#ifndef HEDDLE_GUESTS_ONLY  // The kit defines it, so as not to compile these backends again.
#include <heddle/queues/moodycamel_queue.hpp>
#endif

#include "verify/tools/guests.hpp"

namespace heddle::verify {

inline constexpr std::string_view default_backend = "segmented";

// Calls `visit.template operator()<Queue>(name)` for each.
template <class Visitor>
void for_each_backend(Visitor&& visit) {
#ifndef HEDDLE_GUESTS_ONLY
  visit.template operator()<mutex_queue>("mutex");
  visit.template operator()<array_blocking_queue>("array-blocking");
  visit.template operator()<ring_queue>("ring");
  visit.template operator()<segmented_queue>("segmented");
  visit.template operator()<moodycamel_queue>("moodycamel");
  visit.template operator()<stealing_queue>("stealing");
  visit.template operator()<priority_queue>("priority");
  visit.template operator()<linked_rings_queue>("linked-rings");
  visit.template operator()<michael_scott_queue>("michael-scott");
  visit.template operator()<sharded_queue>("sharded");
#endif
}

#ifndef HEDDLE_GUESTS_ONLY
// Their memory is used again or freed after a few tasks, where the usual ones need a thousand.
template <class T>
using tiny_segments = detail::segment_chain<T, 2>;
template <class T>
using tiny_deques = detail::stealing_deques<T, 2>;
template <class T>
using tiny_rings = detail::ring_chain<T, 2>;
template <class T>
using tiny_bursts = detail::renewed_moodycamel<T, 2>;

// As `for_each_backend`, with the name of the backend that each stands for.
template <class Visitor>
void for_each_tiny_backend(Visitor&& visit_tiny) {
  visit_tiny.template operator()<tiny_segments>("segmented");
  visit_tiny.template operator()<tiny_deques>("stealing");
  visit_tiny.template operator()<tiny_rings>("linked-rings");
  visit_tiny.template operator()<tiny_bursts>("moodycamel");
}
#endif

struct backend_traits {
  queue_order order;
  queue_progress progress;
  bool preallocates;
};

struct listed_backend {
  std::string_view name;
  backend_traits traits;
  any_executor (*make)(options settings);
};

template <template <class> class Queue>
listed_backend listing_of(std::string_view name) {
  using queue = Queue<task>;
  return {name,
          {queue::order, queue::progress, queue::preallocates},
          [](options settings) -> any_executor { return executor<Queue>(std::move(settings)); }};
}

// These know the guests too.
std::vector<std::string> backend_names();

// For an unknown name these throw std::invalid_argument, which lists the valid ones.
backend_traits traits_of(std::string_view backend);
any_executor make_executor(std::string_view backend, options settings);

}  // namespace heddle::verify
