# The explorer's speed beside Relacy's: run heddle-bench-explore from this folder of the build.

configure_file(heddle-bench-explore heddle-bench-explore COPYONLY)

set(tools heddle)
add_executable(ring_under_heddle under_heddle.cpp)
heddle_explore(ring_under_heddle)

find_path(HEDDLE_RELACY_DIR relacy/relacy.hpp)
if(HEDDLE_RELACY_DIR)
  list(APPEND tools relacy)
  add_executable(ring_under_relacy under_relacy.cpp)
  target_include_directories(ring_under_relacy SYSTEM PRIVATE ${HEDDLE_RELACY_DIR})
  # Relacy switches stacks with longjmp, which a fortified build takes for an overflow.
  target_compile_options(ring_under_relacy PRIVATE -U_FORTIFY_SOURCE)
endif()

if(BUILD_TESTING)
  # The comparison is fair only if both tools are really checking.
  foreach(tool IN LISTS tools)
    add_test(NAME explore.bench.${tool}_finds_the_race COMMAND ring_under_${tool} 1000 racy)
    set_tests_properties(explore.bench.${tool}_finds_the_race PROPERTIES
                         LABELS explore PASS_REGULAR_EXPRESSION "data race|DATA RACE")
  endforeach()
  add_test(NAME explore.bench.runs
           COMMAND ${CMAKE_CURRENT_BINARY_DIR}/heddle-bench-explore --schedules 2000 --rounds 1)
  set_tests_properties(explore.bench.runs PROPERTIES LABELS explore)
endif()
