# Installed as the kit's CMakeLists.txt, above copies of verify/, stress/ and bench/.
# heddle_check_backend() and heddle_check_queue() add it to the user's project.
#
# Only the small units of verify/tests/kit include a user's header. They enter its queue as a guest
# in programs whose other parts are compiled once, or come compiled with heddle.

cmake_minimum_required(VERSION 3.25)
project(heddle_kit VERSION ${kit_version} LANGUAGES CXX)

set(BUILD_TESTING OFF)
set(HEDDLE_INSTALL OFF)
set(HEDDLE_SANITIZER "")
if(TARGET heddle::heddle-explore-runtime)
  set(HEDDLE_EXPLORER ON)
else()
  set(HEDDLE_EXPLORER OFF)
  message(STATUS "This heddle was built without the explorer, so the kit goes without it")
endif()

include(dependencies.cmake)
find_package(GTest REQUIRED)

include(tool-settings.cmake)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-w) # The user's choice of warnings is for the user's code.

include(verify/tools/kit/prebuilt.cmake)
include(${kit_objects}/built-with.cmake OPTIONAL)
option(HEDDLE_KIT_FROM_SOURCE "Compile all of heddle's kit, with this project's flags" OFF)
set(prebuilt OFF)
if(HEDDLE_KIT_FROM_SOURCE)
  set(reason "HEDDLE_KIT_FROM_SOURCE is on")
elseif(built_with AND NOT built_with STREQUAL kit_toolchain)
  set(reason "heddle was built with ${built_with}, and this project has ${kit_toolchain}")
else()
  set(prebuilt ON)
  foreach(target IN LISTS kit_prebuilt_targets)
    file(GLOB objects_of_${target} ${kit_objects}/${target}/*)
    if(NOT built_with OR NOT objects_of_${target})
      set(prebuilt OFF)
      set(reason "heddle was installed without its tools")
    endif()
  endforeach()
endif()

if(prebuilt)
  # A guest is timed beside the installed objects, so it gets their flags in any build type.
  foreach(type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER ${type} type)
    set(CMAKE_CXX_FLAGS_${type} "")
  endforeach()
  string(APPEND CMAKE_CXX_FLAGS " -O0 ${built_with_flags}")
else()
  message(STATUS "The kit compiles heddle's tools too, which takes minutes: ${reason}")
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    add_compile_options(-O2 -DNDEBUG)
  endif()
endif()

# The calls add the programs that they need to this.
add_custom_target(heddle-kit ALL)

add_subdirectory(bench EXCLUDE_FROM_ALL)
add_compile_options(-UNDEBUG)
add_subdirectory(verify EXCLUDE_FROM_ALL)
add_subdirectory(stress EXCLUDE_FROM_ALL)
add_subdirectory(verify/tests/contract EXCLUDE_FROM_ALL)
add_subdirectory(verify/tests/properties EXCLUDE_FROM_ALL)
add_subdirectory(verify/tests/kit EXCLUDE_FROM_ALL)

if(prebuilt)
  foreach(target IN LISTS kit_prebuilt_targets)
    set_target_properties(${target} PROPERTIES SOURCES "${objects_of_${target}}" LINKER_LANGUAGE CXX)
  endforeach()
  set_target_properties(heddle_bench heddle_naive_sources heddle_runner_sources
                        PROPERTIES INTERFACE_SOURCES "")
endif()
