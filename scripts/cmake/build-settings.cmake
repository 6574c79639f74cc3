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

# Most of the compile time goes on headers and on instantiating each backend: do it once a target.
option(CMAKE_UNITY_BUILD "Compile the sources of each target as one translation unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(HEDDLE_SANITIZER "" CACHE STRING "thread, or address (with undefined behaviour and leaks)")
if(HEDDLE_SANITIZER STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
elseif(HEDDLE_SANITIZER STREQUAL "address")
  # Left to recover, UBSan prints its report and exits 0.
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(HEDDLE_SANITIZER)
  message(FATAL_ERROR "HEDDLE_SANITIZER is '${HEDDLE_SANITIZER}'; valid values: thread, address")
endif()
if(HEDDLE_SANITIZER)
  add_compile_options(${sanitizer_flags} -fno-omit-frame-pointer)
  add_link_options(${sanitizer_flags})
endif()
