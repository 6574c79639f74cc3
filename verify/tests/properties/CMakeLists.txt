# Most of these tests keep their threads apart, so ThreadSanitizer would not repay its build.
if(HEDDLE_SANITIZER STREQUAL thread)
  return()
endif()

find_package(rapidcheck REQUIRED)

add_library(heddle_property STATIC property.cpp)
target_link_libraries(heddle_property PUBLIC heddle_backend_list fmt::fmt PRIVATE rapidcheck)

add_library(heddle_sequences STATIC pool_model.cpp sequence.cpp verdict.cpp)
target_link_libraries(heddle_sequences PUBLIC heddle_property heddle_runner)

add_executable(heddle-properties
  all_queues.cpp history_test.cpp overtaking_test.cpp pool_test.cpp queue_test.cpp queue_trial.cpp
  reader_test.cpp)
target_link_libraries(heddle-properties PRIVATE heddle_sequences GTest::gtest_main)
if(BUILD_TESTING)
  gtest_discover_tests(heddle-properties TEST_PREFIX properties. DISCOVERY_MODE PRE_TEST)
endif()
