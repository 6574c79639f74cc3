#include "verify/tools/backends.hpp"

#include <stdexcept>
#include <utility>

namespace heddle::verify {
namespace {

listed_backend find_backend(std::string_view wanted) {
  listed_backend found{};
  for_each_backend([&]<template <class> class Queue>(std::string_view name) {
    if (name == wanted) found = listing_of<Queue>(name);
  });
  if (found.make != nullptr) return found;
  for (const listed_backend& guest : guests<listed_backend>) {
    if (guest.name == wanted) return guest;
  }

  std::string message = "there is no backend \"" + std::string(wanted) + "\"; choose from";
  for (const std::string& name : backend_names()) message += " " + name;
  throw std::invalid_argument(message);
}

}  // namespace

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for_each_backend(
      [&]<template <class> class>(std::string_view name) { names.emplace_back(name); });
  for (const listed_backend& guest : guests<listed_backend>) names.emplace_back(guest.name);
  return names;
}

backend_traits traits_of(std::string_view backend) { return find_backend(backend).traits; }

any_executor make_executor(std::string_view backend, options settings) {
  return find_backend(backend).make(std::move(settings));
}

}  // namespace heddle::verify
