// Lets a program make a pool on each of the user's backends. It stands first in its unit.
#ifdef HEDDLE_USER_BACKENDS

// An instrumented unit would compile the pool's core, which the rest of the program already has.
#include <heddle/detail/base/linkage.hpp>
#pragma push_macro("HEDDLE_INLINE_CORE")
#undef HEDDLE_INLINE_CORE
#include <heddle/future.hpp>
#pragma pop_macro("HEDDLE_INLINE_CORE")

#include <heddle_user_backends.hpp>

#include "verify/tools/backends.hpp"

namespace heddle::verify {

const bool backends_listed =
    for_each_user_backend([]<template <class> class Queue>(std::string_view name) {
      guests<listed_backend>.push_back(listing_of<Queue>(name));
    });

}  // namespace heddle::verify
#endif
