# The explorer as its users meet it: the C++ interface, the reports, the wrappers and gdb.

add_executable(explore_interface check_test.cpp harness_test.cpp suppression_test.cpp macro_test.cpp)
target_include_directories(explore_interface SYSTEM PRIVATE ${HEDDLE_MOODYCAMEL_DIR})
target_link_libraries(explore_interface PRIVATE GTest::gtest_main)
heddle_explore(explore_interface)
explore_test(interface.api explore_interface)

# Each test_NAME function of interface.sh is a test.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS interface.sh)
file(STRINGS interface.sh functions REGEX "^test_")
foreach(function IN LISTS functions)
  string(REGEX REPLACE "^test_([a-z_0-9]+).*" "\\1" name "${function}")
  explore_test(interface.${name} ${CMAKE_CURRENT_SOURCE_DIR}/interface.sh
               ${PROJECT_BINARY_DIR}/bin $<TARGET_FILE:explore_interface> ${name})
  set_tests_properties(explore.interface.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
