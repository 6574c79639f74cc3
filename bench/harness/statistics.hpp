#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace heddle::bench {

// Interpolates between the two nearest ranks. `values` must not be empty.
inline double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const double below = values[static_cast<std::size_t>(std::floor(rank))];
  const double above = values[static_cast<std::size_t>(std::ceil(rank))];
  return std::lerp(below, above, rank - std::floor(rank));
}

inline double median(const std::vector<double>& values) { return quantile(values, 0.5); }

}  // namespace heddle::bench
