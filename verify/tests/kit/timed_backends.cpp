// Enters the user's backends in heddle-bench.
#ifdef HEDDLE_USER_BACKENDS
#include <heddle_user_backends.hpp>

#include "bench/backend.hpp"

namespace heddle::verify {

const bool backends_timed =
    for_each_user_backend([]<template <class> class Queue>(std::string_view name) {
      bench::enter_backend<Queue>(std::string(name));
    });

}  // namespace heddle::verify
#endif
