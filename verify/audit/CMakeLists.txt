
add_executable(heddle-orderings composed.cpp main.cpp pool.cpp queues.cpp)
target_link_libraries(heddle-orderings PRIVATE heddle_explored_runner Boost::headers)
heddle_explore(heddle-orderings)
add_test(NAME audit.orderings COMMAND heddle-orderings)
add_test(NAME audit.command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command.sh ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(audit.orderings audit.command PROPERTIES LABELS explore)
