// What hooks.cpp tells the observer.
#pragma once

#include <cstddef>

namespace heddle::bench {

void note_write(const volatile void* address, std::size_t size);
void note_locked();

}  // namespace heddle::bench
