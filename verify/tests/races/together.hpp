#pragma once

#include <array>
#include <functional>
#include <thread>

namespace heddle::verify {

// Runs each on a thread of its own, and waits for all.
template <class... Bodies>
void together(Bodies... bodies) {
  const std::array threads{std::jthread(std::function<void()>(bodies))...};
}

}  // namespace heddle::verify
