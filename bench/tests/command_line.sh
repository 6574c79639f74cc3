#!/usr/bin/env bash
# Runs heddle-bench as a user does. It looks at no speed.
set -euo pipefail

bench=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect STATUS PATTERN FLAG...
expect() {
  local status=0
  "$bench" "${@:3}" >"$work/output" 2>&1 || status=$?
  if [[ $status != "$1" ]] || ! grep -Eq -- "$2" "$work/output"; then
    cat "$work/output"
    echo "heddle-bench ${*:3}: wanted status $1 and /$2/, got status $status and the above"
    exit 1
  fi
}

expect 0 'Workloads: empty-1p1w' --help
expect 2 'unknown flag' --fastest
expect 2 'console\|json' --benchmark_format=xml
expect 2 'rounds' --rounds=0
expect 2 'benchmark_min_time' --benchmark_min_time=soon
expect 2 'Contenders: .*segmented' --benchmark_filter=nothing
expect 2 'Contenders: .*segmented' '--benchmark_filter=('
expect 2 'cannot write' "--benchmark_out=$work/absent/runs.json"

quick=(--rounds=1 --benchmark_min_time=0.001)
expect 0 '"heddle_format_version": "1"' "${quick[@]}" --benchmark_filter=^futures/ring \
  --benchmark_format=json
expect 0 'futures/ring/real_time_median' "${quick[@]}" --benchmark_filter=^futures/ring \
  --benchmark_repetitions=2 --benchmark_report_aggregates_only

# Every workload on every contender, each of which checks that its tasks ran once.
expect 0 '^workload +cores .*segmented .*lead$' "${quick[@]}" "--benchmark_out=$work/runs.json"
diff <("$bench" --benchmark_list_tests) <(sed -n 's/ *"name": "\(.*\)",/\1/p' "$work/runs.json")

# A mistake keeps the results that were there, and leaves no draft.
cp "$work/runs.json" "$work/earlier.json"
expect 2 'Failed to match' --benchmark_filter=nothing "--benchmark_out=$work/runs.json"
expect 2 'unknown flag' --fastest "--benchmark_out=$work/runs.json"
cmp "$work/runs.json" "$work/earlier.json"
[[ ! -e $work/runs.json.part ]]
