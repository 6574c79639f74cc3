// A parallel loop, as a tree of forks over ranges of offsets. The tree's shape follows from the
// count and the grain alone, and not from who runs which part.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <heddle/detail/compose/fork_join.hpp>

namespace heddle::detail {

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

// A fork costs a few nanoseconds, and nobody can take over part of a leaf.
inline std::uint64_t grain_for(std::uint64_t count, std::uint64_t leaves) noexcept {
  return count < 2 * leaves ? 1 : std::min<std::uint64_t>((count - 1) / leaves + 1, 4096);
}

// `Leaf` stores the value of a range of offsets, unless it was asked to stop.
template <class Value, class Leaf, class Combine>
class loop {
 public:
  loop(pool& host, std::uint64_t count, std::uint64_t leaves, const Leaf& leaf,
       const Combine& combine) noexcept
      : host_(host),
        count_(count),
        grain_(grain_for(count, leaves)),
        leaf_(leaf),
        combine_(combine) {}

  // The count is not 0.
  Value run() {
    std::optional<Value> total;
    const auto fold_all = [&] { fold(0, count_, total); };
    has_context_hook() ? call_as_root(host_, fold_all) : fold_all();
    if (!total) throw cancelled_error(cancel_reason::cancelled);
    return std::move(*total);
  }

 private:
  void fold(std::uint64_t begin, std::uint64_t end, std::optional<Value>& result) {
    if (is_stopped_.load(std::memory_order_relaxed)) return;
    const scope_exit stop_others([&] {
      if (!result) is_stopped_.store(true, std::memory_order_relaxed);
    });
    // Sorted work has its few costly iterations at one end, so leaves shrink towards both.
    const std::uint64_t grain =
        std::clamp<std::uint64_t>(std::min(begin, count_ - end) / 2, 1, grain_);
    if (end - begin <= grain) return leaf_(begin, end, result);
    const std::uint64_t middle = begin + (end - begin) / 2;
    std::optional<Value> left;
    std::optional<Value> right;
    detail::fork_join(
        host_, [&, begin, middle] { fold(begin, middle, left); },
        [&, middle, end] { fold(middle, end, right); });
    if (left && right) result.emplace(combine_(std::move(*left), std::move(*right)));
  }

  pool& host_;
  const std::uint64_t count_;
  const std::uint64_t grain_;
  const Leaf leaf_;
  const Combine combine_;
  std::atomic<bool> is_stopped_{false};
};

}  // namespace heddle::detail
