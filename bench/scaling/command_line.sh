#!/usr/bin/env bash
# shellcheck source=bench/tests/expect.sh
source "$(dirname "$0")/../tests/expect.sh"

# results RATE RATE [CPUS]: three far runs of `futures` on `segmented` and on `mutex`.
results() {
  local run='{"name": "%s/real_time", "run_type": "iteration", "tasks_per_second": %se6,
              "probe_before_ns": 218, "probe_after_ns": 218}'
  echo "{\"context\": {\"heddle_format_version\": \"1\", \"heddle_usable_cpus\": \"${3:-2}\"},"
  echo '"benchmarks": ['
  # shellcheck disable=SC2059
  for _ in 1 2 3; do printf "$run, $run," futures/segmented "$1" futures/mutex "$2"; done
  # shellcheck disable=SC2059
  printf "$run]}" futures-2c/segmented 12.5
}

# With a backoff that does not grow, the workers jam the queue's head and this is under 1.
expect 0 'simulated +[1-9]' --loads one-producer --cores 128

expect 0 '^Passed: 0 of 2 rates.* 0 of 1 ' --check <(results 13 1.4)
expect 1 'segmented .* too far off' --check <(results 130 1.4)
expect 1 'mutex .* behind segmented' --check <(results 1.4 13)
expect 2 'not from two CPUs' --check <(results 13 1.4 8)
expect 0 'futures, measured +12.5 +-' <(results 13 1.4) --loads Futures --cores 2,4 \
  --plot "$work/curves.svg"
grep -q 'futures, simulated' "$work/curves.svg"

expect 2 'requires results' --check
expect 2 'cores' --cores 129
expect 2 'one-producer' --loads nothing
expect 2 'nan is not' --far-ns nan
