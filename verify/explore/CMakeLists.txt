# The explorer's own tests.

if(NOT COMMAND heddle_explore) # Guard: goes once the runtime exists.
  return()
endif()

enable_language(C)
include(harness/programs.cmake)

heddle_add_present(litmus bugs primitives findings replay interface)
