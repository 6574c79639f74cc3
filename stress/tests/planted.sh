#!/usr/bin/env bash
# Usage: planted.sh PROGRAM FAULT TEXT
# The fault fails the run with that text, and leaves a scenario that passes without it.
here=$(dirname "$(realpath "$0")")
# shellcheck source=stress/tests/common.sh
source "$here/common.sh"

expect 1 "$3" "$1" "$2" --scenario "$here/two-workers.json" --seconds 30 --patience 1 --junit junit.xml
files=(heddle-failures/stress-moodycamel-*.json)
grep -qF "heddle-explore --scenario ${files[0]} --out heddle-failures" output || fail "no command"
grep -qF '<failure' junit.xml || fail "no failure in junit.xml"
expect 0 Passed "$1" nothing --scenario "${files[0]}" --seconds 0.1
