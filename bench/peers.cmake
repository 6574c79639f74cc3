# The pools that heddle is measured beside. Each is optional.

# A prefix with folly has its own fmt and Boost, which CMAKE_PREFIX_PATH would give to every target.
set(HEDDLE_PEERS_PREFIX "" CACHE PATH "Where folly and Taskflow are, for the benchmarks alone")

# A peer is contenders/NAME.cpp, compiled by itself so that no other sees its headers.
function(heddle_bench_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "" "INCLUDE;LINK;DEFINE")
  foreach(need IN LISTS peer_INCLUDE peer_LINK)
    if(NOT TARGET ${need} AND NOT EXISTS ${need})
      message(STATUS "heddle-bench goes without the peer ${name}: ${need}")
      return()
    endif()
  endforeach()
  set(target heddle_bench_${name})
  add_library(${target} OBJECT contenders/${name}.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${peer_INCLUDE})
  target_compile_definitions(${target} PRIVATE ${peer_DEFINE})
  target_link_libraries(${target} PUBLIC benchmark::benchmark ${peer_LINK})
  target_link_libraries(heddle_bench INTERFACE ${target} $<TARGET_OBJECTS:${target}>)
endfunction()

heddle_bench_peer(plain)
heddle_bench_peer(moodycamel INCLUDE ${HEDDLE_MOODYCAMEL_DIR})

find_package(TBB 2021.6 CONFIG QUIET)
heddle_bench_peer(tbb LINK TBB::tbb)
heddle_bench_peer(tbb_queue LINK TBB::tbb)

heddle_bench_peer(asio LINK Boost::headers)
heddle_bench_peer(boost_lockfree LINK Boost::headers)

find_path(HEDDLE_ATOMIC_QUEUE_DIR atomic_queue/atomic_queue.h HINTS ${HEDDLE_PEERS_PREFIX}/include)
heddle_bench_peer(atomic_queue INCLUDE ${HEDDLE_ATOMIC_QUEUE_DIR})

find_path(HEDDLE_TASKFLOW_DIR taskflow/taskflow.hpp HINTS ${HEDDLE_PEERS_PREFIX}/include)
heddle_bench_peer(taskflow INCLUDE ${HEDDLE_TASKFLOW_DIR})

find_path(HEDDLE_FOLLY_DIR folly/Executor.h HINTS ${HEDDLE_PEERS_PREFIX}/include)
find_library(HEDDLE_FOLLY_LIBRARY folly HINTS ${HEDDLE_PEERS_PREFIX}/lib)
if(HEDDLE_FOLLY_LIBRARY)
  cmake_path(GET HEDDLE_FOLLY_LIBRARY PARENT_PATH beside_folly)
  find_library(HEDDLE_FOLLY_GLOG glog HINTS ${beside_folly})
  find_library(HEDDLE_FOLLY_FMT fmt HINTS ${beside_folly})
endif()
foreach(peer IN ITEMS folly folly_queues)
  heddle_bench_peer(${peer} INCLUDE ${HEDDLE_FOLLY_DIR} DEFINE GLOG_USE_GLOG_EXPORT
                    LINK ${HEDDLE_FOLLY_LIBRARY} ${HEDDLE_FOLLY_GLOG} ${HEDDLE_FOLLY_FMT})
endforeach()
if(TARGET heddle_bench_folly)
  # It may need a newer libstdc++ than the compiler's, which the run path then finds beside it.
  target_link_options(heddle_bench INTERFACE LINKER:--allow-shlib-undefined)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
heddle_bench_peer(openmp LINK OpenMP::OpenMP_CXX)

# From the system's own folder of crates, with no network. Its compiler suits them best.
find_program(HEDDLE_CARGO cargo HINTS /usr/bin)
find_program(HEDDLE_RUSTC rustc HINTS /usr/bin)
set(HEDDLE_CRATES_DIR /usr/share/cargo/registry CACHE PATH "Where rayon and its crates are")
file(GLOB rayon_crates ${HEDDLE_CRATES_DIR}/rayon-1.*)
if(HEDDLE_CARGO AND HEDDLE_RUSTC AND rayon_crates)
  # A copy, since cargo writes beside the manifest.
  set(crate ${CMAKE_CURRENT_BINARY_DIR}/rayon)
  configure_file(contenders/rayon/Cargo.toml ${crate}/Cargo.toml COPYONLY)
  configure_file(contenders/rayon/lib.rs ${crate}/lib.rs COPYONLY)
  set(archive ${crate}/target/release/libheddle_bench_rayon.a)
  add_custom_command(OUTPUT ${archive} DEPENDS ${crate}/Cargo.toml ${crate}/lib.rs
    COMMAND ${CMAKE_COMMAND} -E env CARGO_HOME=${crate}/home RUSTC=${HEDDLE_RUSTC}
            ${HEDDLE_CARGO} build --quiet --offline --release --jobs 1 --target-dir target
            --config "source.crates-io.replace-with='system'"
            --config "source.system.directory='${HEDDLE_CRATES_DIR}'"
    WORKING_DIRECTORY ${crate} VERBATIM)
  add_custom_target(heddle_bench_crate DEPENDS ${archive})
  heddle_bench_peer(rayon)
  target_link_libraries(heddle_bench_rayon PUBLIC ${archive} ${CMAKE_DL_LIBS})
  add_dependencies(heddle_bench_rayon heddle_bench_crate)
else()
  message(STATUS "heddle-bench goes without the peer rayon, which needs cargo and its crates")
endif()

find_package(Java 17 QUIET COMPONENTS Runtime Development)
if(Java_FOUND AND LINUX)
  include(UseJava)
  file(GLOB java_sources CONFIGURE_DEPENDS contenders/java/*.java)
  add_jar(heddle_bench_jar ${java_sources}
          OUTPUT_NAME heddle-bench OUTPUT_DIR ${CMAKE_BINARY_DIR}/share/heddle)
  if(HEDDLE_INSTALL)
    install_jar(heddle_bench_jar DESTINATION share/heddle)
  endif()
  heddle_bench_peer(java LINK fmt::fmt DEFINE HEDDLE_JAVA="${Java_JAVA_EXECUTABLE}")
  add_dependencies(heddle_bench_java heddle_bench_jar)
else()
  message(STATUS "heddle-bench goes without the Java peers, which need Linux and a JDK of 17 or later")
endif()
