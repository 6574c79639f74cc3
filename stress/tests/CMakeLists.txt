set(out --out ${CMAKE_BINARY_DIR}/heddle-failures)
add_test(NAME stress COMMAND heddle-stress --queue all --seconds 6 ${out})
add_test(NAME stress-naive-fixed COMMAND heddle-stress --pool naive --bug none --seconds 1 ${out})

add_executable(heddle-stress-planted planted.cpp)
target_link_libraries(heddle-stress-planted PRIVATE heddle_stress heddle_tsan_suppressions)
target_compile_options(heddle-stress-planted PRIVATE -O0)

function(add_planted_test fault text)
  add_test(NAME stress-planted-${fault} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted.sh
           $<TARGET_FILE:heddle-stress-planted> ${fault} ${text})
endfunction()

if(HEDDLE_SANITIZER STREQUAL "thread")
  # On moodycamel, so this also shows that its suppression hides no race in a task.
  add_planted_test(race "ThreadSanitizer: data race")
elseif(HEDDLE_SANITIZER STREQUAL "address")
  add_planted_test(leak "leak: see LeakSanitizer")
  add_planted_test(overflow "signed integer overflow")
else()
  add_planted_test(crash "crash: Aborted")
  add_planted_test(stuck-submitter "thread 0 is stuck in execute(tasks 0-1)")
  add_planted_test(endless-churn "thread 0 is stuck in execute(tasks 0-1)")
  add_planted_test(stuck-destructor "tasks 0-1: completed")
  add_test(NAME stress-command-line
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command-line.sh $<TARGET_FILE:heddle-stress>)
endif()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS stress)
