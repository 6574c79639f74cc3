# The kit's own targets. heddle's build never enters this folder: see verify/tools/kit/project.cmake.

file(STRINGS ../../tools/backends.hpp built_in REGEX "^ +visit\\.template")
list(TRANSFORM built_in REPLACE ".*\"(.+)\".*" \\1)
string(REPLACE - _ taken "all;naive;${built_in}")
set_property(TARGET heddle-kit PROPERTY NAMES ${taken})

# The properties of heddle_user_KIND collect the calls. Its units wait for one that only checks the
# concept, so that a type which misses it is reported once.
foreach(kind IN ITEMS backends queues)
  set(user heddle_user_${kind})
  string(TOUPPER ${user} macro)
  add_library(${user} INTERFACE)
  target_compile_definitions(${user} INTERFACE ${macro} HEDDLE_GUESTS_ONLY)
  target_include_directories(${user} INTERFACE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${user} INTERFACE heddle::heddle)
  file(GENERATE OUTPUT ${user}.hpp INPUT ../../tools/kit/user_${kind}.hpp.in)

  add_library(heddle_concept_${kind} OBJECT check_concept.cpp)
  target_link_libraries(heddle_concept_${kind} PRIVATE ${user})
  target_compile_options(heddle_concept_${kind} PRIVATE -O0)
  set_target_properties(heddle_concept_${kind} PROPERTIES UNITY_BUILD OFF)
  add_custom_command(OUTPUT ${kind}.stamp COMMAND ${CMAKE_COMMAND} -E touch ${kind}.stamp COMMENT ""
                     DEPENDS heddle_concept_${kind} $<TARGET_OBJECTS:heddle_concept_${kind}>)
  add_custom_target(heddle_${kind}_fit DEPENDS ${kind}.stamp)
endforeach()

# add_guests(NAME KIND SOURCES file... [OPTIONS flag...] [LINK library...])
function(add_guests name kind)
  cmake_parse_arguments(PARSE_ARGV 2 unit "" "" "SOURCES;OPTIONS;LINK")
  add_library(heddle_${name} OBJECT ${unit_SOURCES})
  target_link_libraries(heddle_${name} PRIVATE heddle_user_${kind} ${unit_LINK})
  target_compile_options(heddle_${name} PRIVATE ${unit_OPTIONS})
  add_dependencies(heddle_${name} heddle_${kind}_fit)
endfunction()

# The benchmark. The calls link these, so that it has no unit for a kind that nobody uses.
get_directory_property(bench_options DIRECTORY ${PROJECT_SOURCE_DIR}/bench COMPILE_OPTIONS)
add_guests(timed_backends backends SOURCES timed_backends.cpp LINK benchmark::benchmark)
add_guests(timed_queues queues SOURCES timed_queues.cpp)
set_target_properties(heddle_timed_backends heddle_timed_queues
                      PROPERTIES COMPILE_OPTIONS "${bench_options}")

# The tests, without the built-in queues and without the files that try no backend.
add_guests(tested_backends backends SOURCES listed_backends.cpp tested_backends.cpp OPTIONS -O0
           LINK GTest::gtest fmt::fmt)
foreach(target IN ITEMS heddle_contract heddle-allocation-tests heddle-properties heddle_property
                        heddle_sequences)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  set(kept "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    file(STRINGS ${source} tests REGEX "^TEST(_F|_P)?\\(")
    if(tests STREQUAL "" OR tests MATCHES "TEST_P\\(")
      list(APPEND kept ${source})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES SOURCES "${kept}")
  target_compile_definitions(${target} PRIVATE HEDDLE_GUESTS_ONLY)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
foreach(program IN ITEMS contract-tests allocation-tests properties)
  target_link_libraries(heddle-${program} PRIVATE heddle_tested_backends)
endforeach()

# AddressSanitizer needs only the queue and its callers instrumented.
set(stress_main ${PROJECT_SOURCE_DIR}/stress/main.cpp)
add_guests(asan_backends backends SOURCES listed_backends.cpp ${stress_main}
           OPTIONS ${address_sanitizer_flags} -Og -g1)
add_executable(heddle-stress-asan)
target_link_libraries(heddle-stress-asan PRIVATE heddle_asan_backends heddle_stress)
target_link_options(heddle-stress-asan PRIVATE ${address_sanitizer_flags})

# ThreadSanitizer must see all that the threads do.
file(GLOB sources ${PROJECT_SOURCE_DIR}/stress/*.cpp)
list(REMOVE_ITEM sources ${stress_main})
foreach(part IN ITEMS runner naive)
  get_target_property(more heddle_${part}_sources INTERFACE_SOURCES)
  list(APPEND sources ${more})
endforeach()
add_guests(tsan_backends backends SOURCES listed_backends.cpp ${stress_main}
           OPTIONS ${thread_sanitizer_flags} -Og -g1)
add_executable(heddle-stress-tsan ${sources})
target_link_libraries(heddle-stress-tsan PRIVATE heddle_tsan_backends heddle_scenario Boost::headers
                                                 pugixml::pugixml heddle_tsan_suppressions)
target_compile_options(heddle-stress-tsan PRIVATE ${thread_sanitizer_flags} -Og -g1)
target_link_options(heddle-stress-tsan PRIVATE ${thread_sanitizer_flags})

if(NOT HEDDLE_EXPLORER)
  return()
endif()
add_guests(explored_backends backends SOURCES listed_backends.cpp named_backends.cpp OPTIONS -O1)
target_link_libraries(heddle-explore PRIVATE heddle_explored_backends)

add_guests(checked_backends backends SOURCES checked_backends.cpp OPTIONS -O1)
add_guests(checked_queues queues SOURCES checked_queues.cpp OPTIONS -O1)
add_executable(heddle-check-queue check_queue.cpp ../properties/queue_trial.cpp)
target_include_directories(heddle-check-queue PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(heddle-check-queue PRIVATE heddle::heddle fmt::fmt)
target_compile_options(heddle-check-queue PRIVATE -Og)
foreach(target IN ITEMS heddle_explored_backends heddle_checked_backends heddle_checked_queues
                        heddle-check-queue)
  heddle_explore(${target})
endforeach()
