// Compiles only if each of the user's types has the calls that it needs. Like every unit here that
// includes a user's header, it is empty outside the kit.
#ifdef HEDDLE_USER_BACKENDS
#include <heddle_user_backends.hpp>

const bool backends_fit =
    heddle::verify::for_each_user_backend([]<template <class> class>(std::string_view) {});
#endif

#ifdef HEDDLE_USER_QUEUES
#include <heddle_user_queues.hpp>

const bool queues_fit = heddle::verify::for_each_user_queue(
    []<class Queue>(std::string_view, const auto&) { static_cast<void>(sizeof(Queue)); });
#endif
