# The targets whose objects heddle installs, so that the kit need not compile them again. Both
# heddle's build and the kit's read this file.

set(kit_prebuilt_targets heddle_backends heddle_scenario heddle_runner heddle_stress
                         heddle_bench_harness heddle_bench_tool heddle-bench)
if(HEDDLE_EXPLORER)
  list(APPEND kit_prebuilt_targets heddle_explored_runner heddle-explore)
endif()

# The objects are used only where this is the same. Another compiler would make the benchmark unfair.
find_package(benchmark REQUIRED)
set(kit_toolchain "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, fmt ${fmt_VERSION}, \
Google Benchmark ${benchmark_VERSION}, pugixml ${pugixml_VERSION}")
