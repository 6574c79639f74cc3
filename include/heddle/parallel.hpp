// Loops over the integers in [first, last), shared between the caller and a pool's workers. The
// caller does whatever no worker takes, so they end even if the pool is full, busy or shut down.
// The first exception stops the other threads after their current chunks, and is thrown here.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include <heddle/detail/shared_loop.hpp>
#include <heddle/executor_interface.hpp>

namespace heddle {
namespace detail {

template <class T>
concept loop_bound = std::integral<T> && !std::same_as<T, bool>;

// The bounds are compared as numbers, whatever their types. No step overflows.
template <class Index>
class index_range {
  using unsigned_index = std::make_unsigned_t<Index>;

 public:
  template <class First, class Last>
  index_range(First first, Last last) : first_(static_cast<Index>(first)) {
    const bool both_alike = is_negative(first) == is_negative(last);
    if (both_alike ? first_ >= static_cast<Index>(last) : is_negative(last)) return;
    if (std::is_unsigned_v<Index> && is_negative(first)) {
      throw std::invalid_argument("heddle: first is negative, but the loop's index is unsigned");
    }
    const auto span = static_cast<unsigned_index>(static_cast<unsigned_index>(last) -
                                                  static_cast<unsigned_index>(first_));
    size_ = static_cast<std::uint64_t>(span);
    if (size_ != span) throw std::invalid_argument("heddle: a loop has fewer than 2^64 iterations");
  }

  std::uint64_t size() const noexcept { return size_; }

  Index operator[](std::uint64_t offset) const noexcept {
    return static_cast<Index>(static_cast<unsigned_index>(first_) +
                              static_cast<unsigned_index>(offset));
  }

 private:
  template <class T>
  static bool is_negative(T value) noexcept {
    if constexpr (std::is_signed_v<T>) return value < 0;
    return false;
  }

  Index first_;
  std::uint64_t size_ = 0;
};

}  // namespace detail

// Calls `body(i)` for each integer, from several threads at once and in no set order.
template <class Pool, detail::loop_bound First, detail::loop_bound Last,
          class Index = std::common_type_t<First, Last>, std::invocable<Index> Body>
void parallel_for(executor_interface<Pool>& pool, First first, Last last, Body&& body) {
  detail::refuse_empty(body);
  const detail::index_range<Index> indices(first, last);
  detail::shared_loop::run(pool_of(pool), indices.size(), [&body, indices](auto& chunks) {
    while (chunks.advance()) {
      for (Index i = indices[chunks.begin], end = indices[chunks.end]; i < end; ++i) {
        static_cast<void>(std::invoke(body, Index{i}));
      }
    }
  });
}

// Returns `initial`, `map(first)`, ..., `map(last - 1)`, joined in that order by `combine`, which
// must be associative. `initial` is used once, so it need not be an identity.
template <class Pool, detail::loop_bound First, detail::loop_bound Last, std::movable Value,
          class Index = std::common_type_t<First, Last>, std::invocable<Index> Map,
          std::invocable<Value, Value> Combine = std::plus<>>
Value parallel_reduce(executor_interface<Pool>& pool, First first, Last last, Value initial,
                      Map&& map, Combine&& combine = {}) {
  detail::refuse_empty(map);
  detail::refuse_empty(combine);
  const detail::index_range<Index> indices(first, last);
  struct part {
    std::uint64_t offset;
    Value value;
  };
  std::vector<part> parts;
  std::mutex parts_mutex;

  detail::shared_loop::run(pool_of(pool), indices.size(), [&, indices](auto& chunks) {
    if (!chunks.advance()) return;
    const std::uint64_t offset = chunks.begin++;
    const auto value_at = [&map](Index i) -> Value { return std::invoke(map, Index{i}); };
    Value sum = value_at(indices[offset]);
    do {
      for (Index i = indices[chunks.begin], end = indices[chunks.end]; i < end; ++i) {
        sum = std::invoke(combine, std::move(sum), value_at(i));
      }
    } while (chunks.advance());
    const std::lock_guard lock(parts_mutex);
    parts.push_back({offset, std::move(sum)});
  });

  std::ranges::sort(parts, {}, &part::offset);
  for (part& each : parts)
    initial = std::invoke(combine, std::move(initial), std::move(each.value));
  return initial;
}

}  // namespace heddle
