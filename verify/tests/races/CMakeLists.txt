add_executable(heddle-explored-properties
  freed_job_test.cpp freeze_test.cpp history_test.cpp scenario_test.cpp
  ../properties/all_queues.cpp ../properties/queue_trial.cpp)
target_link_libraries(heddle-explored-properties PRIVATE
  heddle_explored_runner heddle_sequences GTest::gtest_main)
heddle_explore(heddle-explored-properties)
gtest_discover_tests(heddle-explored-properties TEST_PREFIX races. DISCOVERY_MODE PRE_TEST
                     PROPERTIES LABELS explore)

# The same tool, with the plain atomics that stand in for membarrier.
add_executable(heddle-explore-unfenced no_heavy_fence.cpp $<TARGET_OBJECTS:heddle-explore>)
target_link_libraries(heddle-explore-unfenced PRIVATE heddle_explored_runner)
heddle_explore(heddle-explore-unfenced)
add_test(NAME races.unfenced COMMAND heddle-explore-unfenced --queue segmented --exhaustive
                                     --preemptions 1 --out ${CMAKE_BINARY_DIR}/heddle-failures)
# A sweep that misses a pop lies beyond that bound.
add_test(NAME races.unfenced.sweep-pop
         COMMAND heddle-explore-unfenced --queue segmented --race sweep-pop --schedules 10000
                 --out ${CMAKE_BINARY_DIR}/heddle-failures)

function(add_search_test name)
  add_test(NAME races.${name} COMMAND heddle-explore ${ARGN} --out ${CMAKE_BINARY_DIR}/heddle-failures)
endfunction()

function(add_script_test name script)
  add_test(NAME races.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:heddle-explore> ${ARGN})
endfunction()

add_search_test(sampled --schedules 8000)
add_search_test(exhaustive-to-1 --exhaustive --preemptions 1)
# One race of each protocol. The nightly job takes them all to this bound, on every backend.
foreach(race IN ITEMS blocked-submitter cancel-shutdown cancel-start closed-for-a-moment fork-retire
                      fork-sleep retire-submit sleep-submit submit-shutdown-now sweep-pop two-timeouts)
  add_search_test(exhaustive-to-2.${race} --exhaustive --queue segmented --race ${race})
endforeach()
# Its fault lies beyond that bound.
add_search_test(sampled.overflow-retire --queue segmented --race overflow-retire --schedules 5000)
add_search_test(kept-forks --scenario ${CMAKE_CURRENT_SOURCE_DIR}/kept-forks.json --schedules 200)
add_search_test(naive.none --pool naive --bug none --schedules 20000)

add_script_test(naive.lock-leak naive.sh lock-leak "main_lock_, held by")
add_script_test(naive.lost-task naive.sh lost-task "was accepted and never ran")
add_script_test(naive.stale-decrement naive.sh stale-decrement livelock)
add_script_test(naive.no-replacement naive.sh no-replacement "while there is no worker")
add_script_test(naive.retire-race naive.sh retire-race "while there is no worker")
add_script_test(naive.racy-count naive.sh racy-count "data race")
add_script_test(command-line command-line.sh)
add_script_test(stress-to-replay stress-to-replay.sh $<TARGET_FILE:heddle-stress>)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS explore)
