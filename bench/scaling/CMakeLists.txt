find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# Objects, since they take the place of functions of the C library and of heddle's.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(heddle_machine OBJECT ${model_sources})
target_include_directories(heddle_machine PUBLIC ${PROJECT_SOURCE_DIR})
# Unoptimised, it would share inline functions with the programs, and so might call itself.
target_compile_options(heddle_machine PRIVATE -O2 -fno-stack-protector -fcf-protection=none)
target_link_libraries(heddle_machine PUBLIC heddle::heddle Boost::context)
target_link_options(heddle_machine INTERFACE
  LINKER:--wrap=_ZnwmSt11align_val_t,--wrap=_ZdlPvSt11align_val_t)

# For the compiler only: at the link, the machine stands in for the sanitizer's runtime.
function(run_on_machine target)
  target_compile_options(${target} PRIVATE -fsanitize=thread
    -include${CMAKE_CURRENT_SOURCE_DIR}/model/prelude.hpp
    "$<IF:$<CXX_COMPILER_ID:GNU>,--param=tsan-instrument-func-entry-exit=0;-Wno-tsan,-fno-sanitize-thread-func-entry-exit>")
  target_link_libraries(${target} PRIVATE heddle_machine)
endfunction()

add_library(heddle_simulated_loads OBJECT loads.cpp ../harness/tally.cpp)
run_on_machine(heddle_simulated_loads)
target_link_libraries(heddle_simulated_loads PRIVATE heddle_backend_list fmt::fmt)
# The harness has the same tally, not instrumented.
target_compile_definitions(heddle_simulated_loads PRIVATE
  tally=simulated_tally borrow_counter=borrow_simulated_counter count_task=count_simulated_task)

add_library(heddle_scaling_tool STATIC check.cpp curves.cpp main.cpp ../results/read_results.cpp)
target_compile_options(heddle_scaling_tool PRIVATE -O0)
target_link_libraries(heddle_scaling_tool PRIVATE heddle_bench_tool CLI11::CLI11
                                                  nlohmann_json::nlohmann_json)

# The loads come first, so that the linker keeps their instrumented copy of an inline function.
add_executable(heddle-scaling $<TARGET_OBJECTS:heddle_simulated_loads>)
target_link_libraries(heddle-scaling PRIVATE heddle_machine heddle_scaling_tool)

if(BUILD_TESTING)
  add_executable(heddle_machine_test model_test.cpp)
  run_on_machine(heddle_machine_test)
  target_compile_options(heddle_machine_test PRIVATE -O2)
  add_test(NAME bench.machine COMMAND heddle_machine_test)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    add_test(NAME bench.scaling COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh
                                        $<TARGET_FILE:heddle-scaling>)
  endif()
endif()
