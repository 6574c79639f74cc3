#pragma once

#include <functional>
#include <vector>

#include "engine/run.hpp"

namespace heddle::explore::runtime {

// A schedule that fails in the same way with, in this order, the fewest preemptions and other
// deviations, the fewest steps and the fewest switches that a bounded effort finds.
std::vector<step> minimise(const std::function<void()>& body, verdict kind,
                           std::vector<step> steps);

}  // namespace heddle::explore::runtime
