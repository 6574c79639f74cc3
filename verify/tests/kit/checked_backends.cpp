// Enters the user's backends in heddle-check-queue.
#ifdef HEDDLE_USER_BACKENDS
#include <heddle_user_backends.hpp>

#include "verify/tests/properties/queue_trial.hpp"
#include "verify/tools/guests.hpp"

namespace heddle::verify {

const bool backends_checked =
    for_each_user_backend([]<template <class> class Queue>(std::string_view name) {
      guests<queue_kind>.push_back(kind_of<Queue<element>>(name));
    });

}  // namespace heddle::verify
#endif
