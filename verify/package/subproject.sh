#!/usr/bin/env bash
# Usage: subproject.sh SOURCE-DIR
# Under add_subdirectory, heddle builds its library alone and leaves the parent's settings be.
# shellcheck source=verify/package/common.sh
source "$(dirname "$0")/common.sh"

build_consumer "-DHEDDLE_SOURCE=$1" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
[[ $(find build/heddle -type f \( -executable -o -name '*.a' \)) == build/heddle/src/libheddle.a ]]
grep -qx 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt
if grep -e -Wall -e Unity build/compile_commands.json; then exit 1; fi
