#!/usr/bin/env bash
# Usage: misfit.sh BUILD-DIR
# A type that misses the concept gets a short error that names each missing part and nothing else,
# from executor<> and from the kit. So does a bad call of the kit's functions.
# shellcheck source=verify/tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move "$1" --component heddle-development

is_short_and_exact() {
  grep -q 'error.*a heddle backend needs: std::size_t size() const' output
  (($(grep -c 'error:' output) == 2 && $(wc -l <output) <= 40))
}

must_fail 'needs: void close()' "$CXX" -std=c++20 -fsyntax-only "-I$prefix/include" -Iconsumer \
  -xc++ - <<<'#include <heddle/executor.hpp>
#include "misfit.hpp"
int main() { heddle::executor<misfit>().submit([] {}).get(); }'
is_short_and_exact

# configure_with ARGUMENTS [queue]: a project that makes this one call.
configure_with() {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(user CXX)' \
    'find_package(heddle REQUIRED)' "heddle_check_${2:-backend}($1)" >consumer/CMakeLists.txt
  cmake -S consumer -B build -G Ninja "-DCMAKE_PREFIX_PATH=$prefix"
}

must_fail usage: configure_with 'NAME mine HEADER misfit.hpp'
must_fail lower-case configure_with 'NAME Mine TYPE misfit HEADER misfit.hpp'
must_fail 'without arguments' configure_with 'NAME mine TYPE misfit<int> HEADER misfit.hpp'
must_fail absent.hpp configure_with 'NAME mine TYPE misfit HEADER absent.hpp'
must_fail 'is taken' configure_with 'NAME array-blocking TYPE misfit HEADER misfit.hpp'

configure_with 'NAME mine TYPE misfit HEADER misfit.hpp'
must_fail 'needs: void close()' cmake --build build --parallel 1 --target heddle_timed_backends
is_short_and_exact

bare='NAME mine TYPE std::vector HEADER misfit.hpp'
must_fail 'must be linearizable, fifo' configure_with "$bare ORDER lifo" queue
must_fail 'from 0 to 10000' configure_with "$bare DELAY 10001" queue
must_fail 'allows no overtaking' configure_with "$bare ORDER fifo RANK_ERROR 3" queue
must_fail 'must be lock_free or blocking' configure_with "$bare PROGRESS wait_free" queue
must_fail 'ORDER needs a value' configure_with "$bare ORDER" queue

configure_with "$bare" queue
must_fail 'a bare queue needs: bool try_push' cmake --build build --parallel 1 --target heddle_timed_queues
(($(grep -c 'error:' output) == 2 && $(grep -c 'error:.*a bare queue needs' output) == 2))
