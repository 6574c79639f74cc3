# Each test_NAME function of replay.sh is a test.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS replay.sh)
file(STRINGS replay.sh functions REGEX "^test_")
foreach(function IN LISTS functions)
  string(REGEX REPLACE "^test_([a-z_]+).*" "\\1" name "${function}")
  explore_test(replay.${name} ${CMAKE_CURRENT_SOURCE_DIR}/replay.sh
               ${PROJECT_BINARY_DIR}/bin/heddle-cc $<TARGET_FILE:explore_bugs> ${name})
endforeach()
