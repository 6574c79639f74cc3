// A workload as data, so that one description serves every contender, in any language.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::bench {

enum class job : std::uint8_t {
  burst,
  backlog,
  futures,
  tree,
  round_trip,
  wake,
  lifecycle,
  steady,
  trickle,
  idle,
  memory,
  sort,
  hash,
  raw_queue,
  // Trials of a bare queue, from here to `queue_fairness`. Only a stream has `workers`, who pop.
  queue_stream,
  queue_pairs,
  queue_mix,
  queue_fairness,
  // Fork-join, from here to `outside_calls`. Up to `tree_sum` it forks down to the smallest part.
  fib,
  fib_by_groups,
  fib_by_coroutines,
  queens,
  uneven_sum,
  ten_children,
  tree_sum,
  merge_sort,
  matrix_product,
  leaves,
  comb,
  outside_calls,
  by_name,  // Only the contenders that entered a workload of this name take it.
};

// As heddle::rejection, which the peers' files do without.
enum class policy : std::uint8_t { abort, caller_runs, discard, discard_oldest, block };
inline constexpr std::array<std::string_view, 5> policy_names{"abort", "caller-runs", "discard",
                                                              "discard-oldest", "block"};

inline constexpr std::array capture_sizes{0, 8, 48, 64, 256, 1024};
inline constexpr std::int64_t no_bound = -1;

struct load {
  std::string name{};
  job kind = job::burst;
  int producers = 1;
  int workers = 2;
  std::int64_t tasks = 100'000;  // In an iteration, and so the most that are ever queued.
  int size = 0;                  // Of a fork-join job, in its own terms.
  int capture_bytes = 0;
  std::int64_t task_ns = 0;
  std::int64_t period_ns = 0;  // Between paced tasks; or a leaf's sleep; or a trial's iteration.
  std::int64_t capacity = no_bound;
  policy on_full = policy::block;

  bool bounded() const { return capacity != no_bound; }
  bool is_queue_trial() const { return kind >= job::queue_stream && kind <= job::queue_fairness; }
  bool forks_and_joins() const { return kind >= job::fib && kind <= job::outside_calls; }
  bool may_drop() const { return on_full != policy::block && on_full != policy::caller_runs; }
};

}  // namespace heddle::bench
