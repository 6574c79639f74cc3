// Jobs with a result, which is checked.

#include <algorithm>
#include <bit>
#include <functional>
#include <random>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bench/workloads/jobs.hpp"

namespace heddle::bench {
namespace {

std::vector<std::uint32_t> random_numbers(std::int64_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::ranges::generate(numbers, std::minstd_rand());
  return numbers;
}

// A quicksort about the median. Node 1 has all the numbers, and node n gives halves to 2n and 2n+1.
struct sorter {
  static constexpr std::int64_t leaf_size = 256;

  const warm_pool& pool;
  std::vector<std::uint32_t> numbers;

  void operator()(std::int64_t node) {
    const auto level = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(node)));
    const std::int64_t size = std::ssize(numbers) / level;
    const auto first = numbers.begin() + (node - level) * size;
    if (size == leaf_size) return std::sort(first, first + size);
    std::nth_element(first, first + size / 2, first + size);
    pool->fork(errand_of(*this, 2 * node), errand_of(*this, 2 * node + 1));
  }
};

}  // namespace

void sort_numbers(benchmark::State& state, const pool_maker& make, const load& what) {
  const auto unsorted = random_numbers((what.tasks + 1) / 2 * sorter::leaf_size);
  warm_pool pool(make, what);
  sorter sort{pool, {}};
  while (state.KeepRunning()) {
    sort.numbers = unsorted;
    pool->post(errand_of(sort, 1));
    pool.await(what.tasks);
  }
  if (!std::ranges::is_sorted(sort.numbers)) throw std::runtime_error("the sort went wrong");
  report_rate(state, item_rate, std::ssize(unsorted));
}

void hash_blocks(benchmark::State& state, const pool_maker& make, const load& what) {
  constexpr std::int64_t block_bytes = 512;
  const auto numbers = random_numbers(what.tasks * block_bytes / 4);
  const auto hash_of = [&](std::int64_t block) {
    const auto* bytes = reinterpret_cast<const char*>(numbers.data());
    return std::hash<std::string_view>{}({bytes + block * block_bytes, block_bytes});
  };
  std::vector<std::size_t> hashes(what.tasks);
  auto store_hash = [&](std::int64_t block) { hashes[block] = hash_of(block); };
  warm_pool pool(make, what);
  while (state.KeepRunning()) {
    for (std::int64_t block = 0; block < what.tasks; ++block) {
      pool->post(errand_of(store_hash, block));
    }
    pool.await(what.tasks);
  }
  for (std::int64_t block = 0; block < what.tasks; ++block) {
    if (hashes[block] != hash_of(block)) throw std::runtime_error("a hash is wrong");
  }
  report_rate(state, item_rate, what.tasks);
}

}  // namespace heddle::bench
