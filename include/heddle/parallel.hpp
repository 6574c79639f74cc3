// Fork-join: calls and loops that the caller shares with a pool's workers. The caller does whatever
// no worker takes, so they end even if the pool is full, busy or shut down. They take no place in
// the queue, and no policy applies.
#pragma once

#include <algorithm>  // for the range concepts
#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <heddle/detail/compose/fork_join.hpp>
#include <heddle/detail/compose/loop.hpp>
#include <heddle/executor_interface.hpp>

namespace heddle {
namespace detail {

template <class First, class... Rest>
void invoke_each(pool& host, First& first, Rest&... rest) {
  const auto call_first = [&first] { static_cast<void>(detail::call_once(first)); };
  if constexpr (sizeof...(Rest) == 0) {
    call_first();
  } else {
    detail::fork_join<&work_lane::host_without_context>(
        host, call_first, [&host, &rest...] { detail::invoke_each(host, rest...); });
  }
}

struct never_stop {
  static constexpr bool stop_requested() noexcept { return false; }
};

template <class T>
concept loop_stop = std::same_as<T, never_stop> || std::same_as<T, std::stop_token>;

template <class T>
concept loop_combiner = !loop_stop<std::remove_cvref_t<T>>;

template <class Range>
concept loop_range = std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>;

// Turns a function of the range's elements into one of their offsets.
template <class Range, class F>
auto by_offset(Range& range, F& function) {
  detail::refuse_empty(function);
  return [first = std::ranges::begin(range),
          &function](std::ranges::range_difference_t<Range> offset) -> decltype(auto) {
    using reference = std::ranges::range_reference_t<Range>;
    if constexpr (std::is_reference_v<reference>) {
      return std::invoke(function, first[offset]);
    } else {  // the result must not refer to an element that was made for the call
      using result = std::remove_cvref_t<std::invoke_result_t<F&, reference>>;
      return static_cast<result>(std::invoke(function, first[offset]));
    }
  };
}

// The type that combining gives, as for std::ranges::fold_left; or else that of `initial`.
template <class Initial, class Mapped, class Combine>
struct reduction {
  using type = Initial;
};

template <class Initial, class Mapped, std::invocable<Initial, Mapped> Combine>
  requires requires(std::decay_t<std::invoke_result_t<Combine, Initial, Mapped>> sum,
                    Combine combine) {
    requires std::convertible_to<Initial, decltype(sum)> &&
                 std::convertible_to<Mapped, decltype(sum)>;
    sum = std::invoke(combine, std::move(sum), std::move(sum));
  }
struct reduction<Initial, Mapped, Combine> {
  using type = std::decay_t<std::invoke_result_t<Combine, Initial, Mapped>>;
};

}  // namespace detail

// Makes each call, some perhaps on workers. Returns when all have ended, and then throws the
// exception of the first in the list that failed.
template <class Pool, detail::callable_once... Calls>
void parallel_invoke(executor_interface<Pool>& pool, Calls&&... calls) {
  (detail::refuse_empty(calls), ...);
  if constexpr (sizeof...(Calls) != 0) detail::invoke_each(pool_of(pool), calls...);
}

// Calls `body(i)` for each integer in [first, last), from several threads at once and in no set
// order. After an exception the other threads finish their chunks, and the call throws it. If a
// stop request leaves any iteration undone, it throws cancelled_error.
template <class Pool, detail::loop_bound First, detail::loop_bound Last,
          class Index = std::common_type_t<First, Last>, std::invocable<Index> Body,
          detail::loop_stop Stop = detail::never_stop>
void parallel_for(executor_interface<Pool>& pool, First first, Last last, Body&& body,
                  const Stop& stop = {}) {
  struct done {};
  detail::refuse_empty(body);
  const detail::index_range<Index> indices(first, last);
  if (indices.size() == 0) return;
  const auto leaf = [&, indices](std::uint64_t begin, std::uint64_t end, std::optional<done>& out) {
    for (Index i = indices[begin], past = indices[end]; i < past; ++i) {
      if (stop.stop_requested()) return;
      static_cast<void>(std::invoke(body, Index{i}));
    }
    out.emplace();
  };
  const auto both = [](done, done) { return done{}; };
  detail::pool& host = pool_of(pool);
  const std::uint64_t leaves = std::max<std::uint64_t>(64, 16 * host.workers.fork_staff());
  detail::loop<done, decltype(leaf), decltype(both)>(host, indices.size(), leaves, leaf, both)
      .run();
}

// The same for each element of a random-access range.
template <class Pool, detail::loop_range Range,
          std::invocable<std::ranges::range_reference_t<Range>> Body,
          detail::loop_stop Stop = detail::never_stop>
void parallel_for(executor_interface<Pool>& pool, Range&& range, Body&& body,
                  const Stop& stop = {}) {
  heddle::parallel_for(pool, 0, std::ranges::distance(range), detail::by_offset(range, body), stop);
}

// Returns `initial`, `map(first)`, ..., `map(last - 1)`, joined in that order by `combine`, which
// must be associative. `initial` is used once, so it need not be an identity. The grouping depends
// on the number of iterations alone, so the result has the same bits in every run.
template <class Pool, detail::loop_bound First, detail::loop_bound Last, std::movable Initial,
          class Index = std::common_type_t<First, Last>, std::invocable<Index> Map,
          detail::loop_combiner Combine = std::plus<>, detail::loop_stop Stop = detail::never_stop>
auto parallel_reduce(executor_interface<Pool>& pool, First first, Last last, Initial initial,
                     Map&& map, Combine&& combine = {}, const Stop& stop = {}) {
  using value =
      typename detail::reduction<Initial, std::invoke_result_t<Map&, Index>, Combine&>::type;
  detail::refuse_empty(map);
  detail::refuse_empty(combine);
  const detail::index_range<Index> indices(first, last);
  if (indices.size() == 0) return static_cast<value>(std::move(initial));
  const auto value_at = [&map](Index i) -> value { return std::invoke(map, Index{i}); };
  const auto join = [&combine](value&& left, value&& right) -> value {
    return std::invoke(combine, std::move(left), std::move(right));
  };
  const auto leaf = [&, indices](std::uint64_t begin, std::uint64_t end,
                                 std::optional<value>& out) {
    if (stop.stop_requested()) return;
    value sum = value_at(indices[begin]);
    for (Index i = indices[begin + 1], past = indices[end]; i < past; ++i) {
      if (stop.stop_requested()) return;
      sum = join(std::move(sum), value_at(i));
    }
    out.emplace(std::move(sum));
  };
  detail::loop<value, decltype(leaf), decltype(join)> tree(pool_of(pool), indices.size(), 128, leaf,
                                                           join);
  return join(static_cast<value>(std::move(initial)), tree.run());
}

template <class Pool, detail::loop_bound First, detail::loop_bound Last, class Initial, class Map>
auto parallel_reduce(executor_interface<Pool>& pool, First first, Last last, Initial initial,
                     Map&& map, const std::stop_token& stop) {
  return heddle::parallel_reduce(pool, first, last, std::move(initial), map, std::plus<>(), stop);
}

// The same for each element of a random-access range; `rest` is `combine`, a token, or both.
template <class Pool, detail::loop_range Range, std::movable Initial,
          std::invocable<std::ranges::range_reference_t<Range>> Map, class... Rest>
auto parallel_reduce(executor_interface<Pool>& pool, Range&& range, Initial initial, Map&& map,
                     Rest&&... rest) {
  return heddle::parallel_reduce(pool, 0, std::ranges::distance(range), std::move(initial),
                                 detail::by_offset(range, map), rest...);
}

}  // namespace heddle
