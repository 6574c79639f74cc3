add_executable(heddle_bench_tests queue_trial_test.cpp results_test.cpp tally_test.cpp)
# In this order, since both have a main().
target_link_libraries(heddle_bench_tests PRIVATE GTest::gtest_main heddle_bench_tool)
target_compile_options(heddle_bench_tests PRIVATE -O0)
add_test(NAME bench.harness COMMAND heddle_bench_tests)

foreach(script command_line failed_writes saved_results)
  add_test(NAME bench.${script}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:heddle-bench>)
endforeach()
