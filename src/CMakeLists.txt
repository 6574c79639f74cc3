file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle STATIC ${sources})
add_library(heddle::heddle ALIAS heddle)
set_target_properties(heddle PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(heddle PUBLIC cxx_std_20)
target_include_directories(heddle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(heddle PUBLIC Threads::Threads)
if(NOT sources) # Guard: goes once the sources exist.
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  target_sources(heddle PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
endif()
if(HEDDLE_INSTALL)
  install(TARGETS heddle EXPORT heddle-targets)
endif()

if(HEDDLE_EXPLORER)
  heddle_add_present(explore)
endif()
