find_package(benchmark REQUIRED)

# Nothing here or in the peers' files includes heddle, so a change to the executor recompiles
# contenders/heddle.cpp alone.
add_library(heddle_bench_harness STATIC
  harness/busy_work.cpp harness/comparison.cpp harness/contenders.cpp harness/placement.cpp
  harness/tally.cpp)
target_include_directories(heddle_bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(heddle_bench_harness PUBLIC benchmark::benchmark fmt::fmt Threads::Threads)

add_executable(heddle-bench main.cpp contenders/heddle.cpp contenders/moodycamel.cpp)
set_target_properties(heddle-bench PROPERTIES UNITY_BUILD OFF)
target_link_libraries(heddle-bench PRIVATE heddle_bench_harness heddle_backend_list CLI11::CLI11)
install(TARGETS heddle-bench)

# A peer is contenders/NAME.cpp and the imported target that it needs.
macro(heddle_bench_peer name library)
  if(TARGET ${library})
    target_sources(heddle-bench PRIVATE contenders/${name}.cpp)
    target_link_libraries(heddle-bench PRIVATE ${library})
  else()
    message(STATUS "heddle-bench goes without the peer ${name}: ${library} was not found")
    list(APPEND missing_peers ${name})
  endif()
endmacro()

find_package(TBB 2021.6 CONFIG QUIET)
heddle_bench_peer(tbb TBB::tbb)
find_package(Boost 1.74 QUIET)
heddle_bench_peer(asio Boost::headers)

if(NOT missing_peers)
  set(missing_peers none)
endif()
list(JOIN missing_peers " " missing_peers)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " compiler ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS}
       ${CMAKE_CXX_FLAGS_${build_type}})
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS
  HEDDLE_VERSION="${PROJECT_VERSION}" HEDDLE_BUILD_TYPE="$<CONFIG>" HEDDLE_COMPILER="${compiler}"
  HEDDLE_MISSING_PEERS="${missing_peers}")
# It only reads the flags, and CLI11 is slow to optimise.
set_property(SOURCE main.cpp PROPERTY COMPILE_OPTIONS -O0)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
if(HEDDLE_EXPLORER)
  heddle_add_present(explore)
endif()
