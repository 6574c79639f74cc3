// Lets the explorer's reports name the members of a pool on a user's backend.
#ifdef HEDDLE_USER_BACKENDS
#include <heddle_user_backends.hpp>

#include "verify/tools/guests.hpp"
#include "verify/tools/races/pool_name.hpp"

namespace heddle::verify {

const bool backends_named =
    for_each_user_backend([]<template <class> class Queue>(std::string_view) {
      guests<pool_namer>.push_back(name_pool_on<Queue>);
    });

}  // namespace heddle::verify
#endif
