# The list of backends, for code that instantiates each one itself.
add_library(heddle_backend_list INTERFACE)
target_include_directories(heddle_backend_list INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(heddle_backend_list SYSTEM INTERFACE ${HEDDLE_MOODYCAMEL_DIR})
target_link_libraries(heddle_backend_list INTERFACE heddle::heddle)

# Every backend compiled once, behind any_executor.
add_library(heddle_backends STATIC backends.cpp)
target_link_libraries(heddle_backends PUBLIC heddle_backend_list)

add_subdirectory(scenario)
add_subdirectory(naive)
if(HEDDLE_EXPLORER)
  add_subdirectory(races)
endif()

if(BUILD_TESTING)
  # Tests keep their assertions, and take longer to optimise fully than to run.
  add_compile_options(-UNDEBUG $<$<CONFIG:Release>:-O1>)
  add_subdirectory(contract)
  add_subdirectory(features)
  add_subdirectory(examples)
  add_subdirectory(properties)
  add_subdirectory(java)
  if(HEDDLE_EXPLORER)
    add_subdirectory(audit)
    add_subdirectory(explore)
    add_subdirectory(races/tests)
  endif()
  if(HEDDLE_INSTALL AND NOT HEDDLE_SANITIZER)
    add_subdirectory(package)
  endif()
endif()
