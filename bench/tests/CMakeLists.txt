add_executable(heddle_bench_tests comparison_test.cpp tally_test.cpp)
target_link_libraries(heddle_bench_tests PRIVATE heddle_bench_harness GTest::gtest_main)
target_compile_options(heddle_bench_tests PRIVATE -O0)
add_test(NAME bench.harness COMMAND heddle_bench_tests)

add_test(NAME bench.command_line
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh $<TARGET_FILE:heddle-bench>)
