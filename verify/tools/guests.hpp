// How a user's queue joins a program that is already compiled. The kit links one more unit, which
// adds to these lists before main(). In heddle's own programs they are empty.
#pragma once

#include <vector>

namespace heddle::verify {

// No function's static, whose guard would be a step under the explorer.
template <class Entry>
inline constinit std::vector<Entry> guests{};

}  // namespace heddle::verify
