#!/bin/bash
# What helps with many failures or long ones: going on, suppressions, folding and gdb.
# Usage: triage.sh WRAPPER_FOLDER FAULTY_PROGRAM TEST
sources=$(realpath "$(dirname "$0")")
# shellcheck source-path=SCRIPTDIR
source "$sources/../harness/expect.sh"
PATH=$1:$PATH faulty=$2
export HEDDLE_RUNS=300

line_of() { echo "faulty.cpp:$(grep -n "$1" "$sources/faulty.cpp" | cut -d: -f1)"; }

test_each_failure_is_listed_once() {
  expect_exit 1 HEDDLE_KEEP_GOING=1 HEDDLE_WORKERS=3 "$faulty" four_bugs
  mv report parallel
  expect_exit 1 HEDDLE_KEEP_GOING=1 HEDDLE_WORKERS=1 "$faulty" four_bugs
  cmp parallel report || fail "the list depends on the workers"
  expect_text '^heddle: 4 distinct failures in 300 schedules'
  local each file
  for each in 'data race: .* hits ' 'data race: .* misses ' 'assertion: balance == 2' deadlock; do
    expect_text "^  [1-4]\\. $each"
  done
  grep '^heddle: ' report | head -n 4 | sort >listed
  for file in heddle-failures/*.json; do
    expect_exit 1 HEDDLE_REPLAY="$file" "$faulty" four_bugs
    head -n 1 report >>replayed
  done
  sort replayed | cmp - listed || fail "the files do not replay what was listed"
}

test_search_goes_on_after_a_livelock() {
  expect_exit 1 HEDDLE_KEEP_GOING=1 HEDDLE_MAX_STEPS=20000 "$faulty" spins_or_loses
  expect_text '^heddle: 2 distinct failures'
  expect_text '^  1\. livelock'
  expect_text '^  2\. assertion'
}

test_suppression_file_names_either_stack() {
  local rule
  for rule in 'race:meter::sample' 'race:^gauges::meter::sample$' \
    'Race:^(anonymous namespace)::gauges::(anonymous namespace)::meter<long>::sample(long)' \
    'race:^serve$' 'race:met*::sam*' 'race:^hits$' 'race_top:bump' 'race:faulty.cpp'; do
    printf '\xef\xbb\xbf# ours\r\n\r\nthread:x\r\n  %s \r\n' "$rule" >rules
    expect_exit 0 HEDDLE_SUPPRESSIONS=rules "$faulty" two_callers
    expect_text 'racing pairs suppressed'
  done
  for rule in 'race:^erve' 'race:serv$' 'race:<long>' 'race:se?ve' 'race_top:serve' 'mutex:serve'; do
    echo "$rule" >rules
    expect_exit 1 HEDDLE_SUPPRESSIONS=rules "$faulty" two_callers
  done
}

test_suppression_spares_other_callers() {
  echo 'race:meter' >rules
  expect_exit 1 HEDDLE_SUPPRESSIONS=rules "$faulty" three_callers
  if grep -q 'in meter' report; then fail "the suppressed race is reported"; fi
  rm rules
  expect_exit 1 HEDDLE_REPLAY="$(echo heddle-failures/*.json)" "$faulty" three_callers
}

test_deadlock_can_be_suppressed() {
  expect_exit 0 HEDDLE_SUPPRESS=deadlock:forwards "$faulty" deadlock
  expect_exit 0 HEDDLE_SUPPRESS=deadlock:backwards "$faulty" deadlock
  expect_exit 1 HEDDLE_SUPPRESS='deadlock:sideways;race:forwards' "$faulty" deadlock
}

test_bad_suppression_file_is_refused() {
  expect_exit 2 HEDDLE_SUPPRESSIONS=absent "$faulty" two_callers
  expect_text 'absent: No such file'
  expect_exit 2 HEDDLE_SUPPRESSIONS=/dev/zero "$faulty" two_callers
  expect_text 'limit is 1 MiB'
  local rule
  for rule in leak:serve race: serve; do
    printf 'race:other\n%s\n' "$rule" >rules
    expect_exit 2 HEDDLE_SUPPRESSIONS=rules "$faulty" two_callers
    expect_text "rules: line 2: .*'$rule'"
  done
}

test_long_trace_is_folded() {
  expect_exit 1 HEDDLE_RUNS=20000 HEDDLE_STRATEGY=random "$faulty" haystack
  (($(wc -l <report) <= 40)) || fail "the report does not fit a screen"
  expect_text ', 1 preemption,'
  grep -B1 'is preempted here' report | grep -q "$(line_of "needle's load")" ||
    fail "the preemption is not shown"
  (($(grep -c "$(line_of "needle's store")" report) == 2)) || fail "a store is not shown"
  expect_exit 1 HEDDLE_FULL_TRACE=1 HEDDLE_REPLAY="$(echo heddle-failures/*.json)" "$faulty" haystack
  (($(grep -c ' work ' report) == 400)) || fail "the full trace lacks steps"
}

test_gdb_shows_every_thread() {
  need gdb
  expect_exit 1 "$faulty" deadlock
  HEDDLE_REPLAY=$(echo heddle-failures/*.json) heddle-gdb -nx -q -batch \
    -iex 'set debuginfod enabled off' -ex heddle-threads -ex run -ex heddle-threads -ex continue \
    --args "$faulty" deadlock >report 2>&1 || true
  expect_text 'No replay is in progress'
  local each
  for each in '0 backwards left' '1 forwards right'; do
    read -r thread caller awaited <<<"$each"
    sed -n "/^T$thread (blocked)/,/^\$/p" report >stack
    grep -q "lock_both .*$(line_of 'inner lock')" stack || fail "T$thread does not wait for $awaited"
    grep -q "::$caller " stack || fail "T$thread lacks its caller"
  done
  expect_text 'exited with code 01'
}

"test_$3"
