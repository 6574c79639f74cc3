// So that a report says "pool.mutex_", and not where that lies on the heap.
#pragma once

#include <heddle/executor.hpp>
#include <heddle/explore.hpp>

namespace heddle::verify {

using pool_namer = void (*)(const detail::pool*);

// Does nothing for a pool on another backend.
template <template <class> class Queue>
void name_pool_on(const detail::pool* any) {
  const auto* pool = dynamic_cast<const detail::pool_for<Queue<task>>*>(any);
  if (pool != nullptr) explore::name(*pool, "pool");
}

}  // namespace heddle::verify
