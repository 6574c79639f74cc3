# heddle as its users get it. Each test works in a folder of its own, outside the checkout.
function(add_package_test name)
  add_test(NAME package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
  set_tests_properties(package.${name} PROPERTIES
    LABELS package
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endfunction()

set(tools heddle-bench heddle-stress)
if(HEDDLE_EXPLORER)
  list(APPEND tools heddle-c++)
endif()
add_package_test(installed ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR} ${tools})
add_package_test(subproject ${PROJECT_SOURCE_DIR})
