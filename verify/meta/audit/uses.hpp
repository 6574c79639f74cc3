// Small uses of the library, for the ordering audit. Their threads share little but plain data, so
// no other synchronisation can stand in for an order that the audit takes away.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <heddle/explore.hpp>

#include "verify/tests/races/together.hpp"

namespace heddle::verify {

struct use {
  std::string_view name;
  std::function<void()> body;
  unsigned cpus = explore::settings{}.cpus;
};

std::vector<use> queue_uses(std::string_view backend);
std::vector<use> pool_uses();
std::vector<use> composed_uses();

inline bool either() { return explore::choose(2) == 0; }

}  // namespace heddle::verify
