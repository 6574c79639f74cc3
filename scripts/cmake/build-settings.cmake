# How heddle builds itself. A project that includes heddle never sees any of this.

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

option(CMAKE_UNITY_BUILD "Compile the sources of each target as one translation unit" ON)
include(${CMAKE_CURRENT_LIST_DIR}/tool-settings.cmake)

set(HEDDLE_SANITIZER "" CACHE STRING "thread, or address (with undefined behaviour and leaks)")
if(HEDDLE_SANITIZER MATCHES "^(thread|address)$")
  add_compile_options(${${HEDDLE_SANITIZER}_sanitizer_flags})
  add_link_options(${${HEDDLE_SANITIZER}_sanitizer_flags})
elseif(HEDDLE_SANITIZER)
  message(FATAL_ERROR "HEDDLE_SANITIZER is '${HEDDLE_SANITIZER}'; valid values: thread, address")
endif()
