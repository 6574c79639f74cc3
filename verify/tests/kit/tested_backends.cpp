// Enters the user's backends in the tests that take a queue without a pool.
#ifdef HEDDLE_USER_BACKENDS
#include <heddle_user_backends.hpp>

#include "verify/tests/contract/parts/elements.hpp"
#include "verify/tests/properties/queue_trial.hpp"

namespace heddle::verify {

const bool backends_tested =
    for_each_user_backend([]<template <class> class Queue>(std::string_view name) {
      contract::add_kinds_of<Queue>(name, guests<contract::queue_kind>);
      guests<queue_kind>.push_back(kind_of<Queue<element>>(name));
    });

}  // namespace heddle::verify
#endif
