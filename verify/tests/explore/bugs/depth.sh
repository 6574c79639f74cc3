#!/bin/bash
# Shows that a bug needs exactly so many preemptions: every schedule with fewer passes.
# Usage: depth.sh EXECUTABLE PROGRAM PREEMPTIONS
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../harness/expect.sh"

expect_exit 0 HEDDLE_STRATEGY=systematic HEDDLE_PREEMPTIONS=$(($3 - 1)) "$1" "$2" broken
# The second wording is for clang's code, of which a part is not seen.
expect_text "(exhaustive to|none of up to) $(($3 - 1)) preemption"
expect_exit 1 HEDDLE_STRATEGY=systematic HEDDLE_PREEMPTIONS="$3" "$1" "$2" broken
