file(GLOB sources CONFIGURE_DEPENDS core.cpp os/*.cpp)
add_library(heddle STATIC ${sources})
# Each of these is an object of its own, which a program that has another leaves out.
set_source_files_properties(core.cpp os/cpus.cpp os/fence.cpp os/sleep.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Every task goes through it, so it is optimised in any build. It is hidden, since two shared
# libraries may hold different versions.
set_source_files_properties(core.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fvisibility=hidden")
add_library(heddle::heddle ALIAS heddle)
set_target_properties(heddle PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(heddle PUBLIC cxx_std_20)
target_include_directories(heddle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(heddle PUBLIC Threads::Threads)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Before version 20, libc++ keeps std::stop_token behind a flag.
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#include <version>
                             int main() { static_assert(_LIBCPP_VERSION < 200000, \"\"); }"
                            HEDDLE_LIBCXX_BEFORE_20)
  if(HEDDLE_LIBCXX_BEFORE_20)
    target_compile_options(heddle PUBLIC -fexperimental-library)
  endif()
  # glibc ends a thread with libgcc's unwinder, and libc++abi crashes unless it uses the same one.
  check_cxx_source_compiles("#include <cstdlib>
                             int main() { return _LIBCPP_VERSION + __GLIBC__; }"
                            HEDDLE_LIBCXX_ON_GLIBC)
  if(HEDDLE_LIBCXX_ON_GLIBC)
    target_link_libraries(heddle PUBLIC gcc_s)
  endif()
endif()
if(HEDDLE_INSTALL)
  install(TARGETS heddle EXPORT heddle-targets)
endif()

if(HEDDLE_EXPLORER)
  add_subdirectory(explore)
endif()
