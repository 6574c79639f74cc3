find_package(benchmark REQUIRED)

# Nothing here includes heddle, so a change to the executor does not recompile it.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(heddle_bench_harness STATIC ${harness_sources} workloads/footprint.cpp
  workloads/fork_input.cpp workloads/fork_join.cpp
  workloads/jobs.cpp workloads/latency.cpp workloads/real_jobs.cpp workloads/throughput.cpp)
target_include_directories(heddle_bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(heddle_bench_harness PUBLIC benchmark::benchmark fmt::fmt Threads::Threads)

# Flags, tables and plots. None of it is timed, and it is slow to optimise.
file(GLOB tool_sources CONFIGURE_DEPENDS results/*.cpp tool/*.cpp)
list(FILTER tool_sources EXCLUDE REGEX "/read_results.cpp$")
add_library(heddle_bench_tool STATIC ${tool_sources})
set_property(SOURCE tool/main.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON) # The tests have their own.
target_link_libraries(heddle_bench_tool PUBLIC heddle_bench_harness PRIVATE Boost::headers CLI11::CLI11)
target_compile_options(heddle_bench_tool PRIVATE -O0)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " compiler ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS}
       ${CMAKE_CXX_FLAGS_${build_type}})
target_compile_definitions(heddle_bench_tool PRIVATE
  HEDDLE_VERSION="${PROJECT_VERSION}" HEDDLE_BUILD_TYPE="$<CONFIG>" HEDDLE_COMPILER="${compiler}"
  # Google Benchmark wants a unit on --benchmark_min_time from 1.8 on, and refuses one before that.
  HEDDLE_MIN_TIME_SUFFIX="$<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>")

# All of heddle-bench but its backends. A program is this and a source file that calls
# enter_backend(), from backend.hpp.
add_library(heddle_bench INTERFACE)
# The reader of results is optimised, to refuse a large file quickly. It and the harness are linked
# before the tool, so that the linker keeps their optimised copy of an inline function.
target_sources(heddle_bench INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/workloads/calls.cpp
                                      ${CMAKE_CURRENT_SOURCE_DIR}/results/read_results.cpp)
target_link_libraries(heddle_bench INTERFACE heddle_bench_harness heddle_bench_tool heddle::heddle
                                             nlohmann_json::nlohmann_json)

# The kit builds this folder in users' projects too.
if(PROJECT_IS_TOP_LEVEL OR TARGET heddle-kit)
  include(peers.cmake)
endif()

add_executable(heddle-bench contenders/heddle.cpp contenders/features.cpp contenders/forks.cpp
                            contenders/service.cpp contenders/timers.cpp)
# Apart, since a compiler limits the inlining in one unit.
set_target_properties(heddle-bench PROPERTIES UNITY_BUILD OFF INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(heddle-bench PRIVATE heddle_bench heddle_backend_list)
target_compile_definitions(heddle-bench PRIVATE ${HEDDLE_ASIO_COROUTINES})
# A loop of four instructions takes twice as long if it happens to straddle a cache line.
set_property(SOURCE contenders/features.cpp contenders/tbb_features.cpp
             PROPERTY COMPILE_OPTIONS -falign-loops=32)
# Only the default backend runs these workloads, so the kit has no use for their peers.
if(PROJECT_IS_TOP_LEVEL AND TARGET heddle_bench_tbb)
  target_sources(heddle-bench PRIVATE contenders/tbb_features.cpp)
endif()
if(PROJECT_IS_TOP_LEVEL AND TARGET heddle_bench_asio)
  target_sources(heddle-bench PRIVATE contenders/asio_features.cpp contenders/asio_timers.cpp)
endif()
if(HEDDLE_INSTALL)
  install(TARGETS heddle-bench)
endif()

if(HEDDLE_EXPLORER AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(scaling)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
if(HEDDLE_EXPLORER AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(explore)
endif()
