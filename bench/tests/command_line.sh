#!/usr/bin/env bash
# shellcheck source=bench/tests/expect.sh
source "$(dirname "$0")/expect.sh"

expect 0 'Workloads: empty-1p1w' --help
expect 2 'unknown flag' --fastest
expect 2 'console\|json' --benchmark_format=xml
expect 2 'rounds' --rounds=0
expect 2 'benchmark_min_time' --benchmark_min_time=soon
expect 2 'quick,standard,wide,neighbour' --set=some
expect 2 'segmented' --contenders=ring,nobody
expect 2 'caller-runs' --capacity=8 --policy=wait
expect 2 'requires --capacity' --policy=discard
expect 2 'not both' --set=quick --workers=3
expect 2 'only for .* the queues set' --set=quick --threads=3
expect 2 'threads: .*1 .* 1024' --threads=2,0
expect 2 'the limit is 10' --workers=1 --task-ns=1000000 --capacity=100000
expect 2 'Contenders: .*segmented' --benchmark_filter=nothing
expect 2 'Contenders: .*segmented' '--benchmark_filter=('
expect 2 'cannot write' "--benchmark_out=$work/absent/runs.json"

quick=(--rounds=1 --benchmark_min_time=1e-6)
expect 0 '"heddle_format_version": "1"' "${quick[@]}" --benchmark_filter=^futures/ring \
  --benchmark_format=json
expect 0 'futures/ring/real_time_median' "${quick[@]}" --benchmark_filter=^futures/ring \
  --benchmark_repetitions=2 --benchmark_report_aggregates_only

# Each run checks that its tasks ran once: the quick set on every contender, and the rest on one.
expect 0 '^workload +cores .*segmented .*lead$' "${quick[@]}" "--benchmark_out=$work/runs.json"
diff <("$bench" --benchmark_list_tests) <(sed -n 's/ *"name": "\(.*\)",/\1/p' "$work/runs.json")
if grep -E 'as DEBUG|^Targets' "$work/output"; then exit 1; fi
expect 0 '^invoke-any ' "${quick[@]}" --contenders=segmented '--benchmark_filter=-^backlog-10m'

expect 0 '^load-3p2w-500ns-64b-discard-16, .*calls a second' "${quick[@]}" --contenders=ring,mutex \
  --producers=3 --workers=2 --task-ns=500 --capture=64 --capacity=16 --policy=Discard --out "$work/out"
grep -q '<h2>Your load' "$work"/out/*.html
expect 0 '^ring +backend' "$work"/out/*.json

expect 0 '^Figures' "${quick[@]}" --threads=2 '--benchmark_filter=-^fairness|ns/'
expect 0 Saved "${quick[@]}" --threads=2,3 --delay-ns=50 --contenders=ring --out "$work/queues"
grep -q '"name": "stream-2p1c-50ns/ring/' "$work"/queues/*.json
grep -q '"fairness_percent"' "$work"/queues/*.json

expect 0 '^heddle_cpus_kept_busy: yes' "${quick[@]}" --set=neighbour --busy \
  --contenders=mutex,plain-pool
expect 0 '^fork-outside ' "${quick[@]}" --benchmark_filter=^fork-
expect 0 Saved "${quick[@]}" --benchmark_filter=^futures/ring "--benchmark_out=$work/runs.csv" \
  --benchmark_out_format=csv
grep -q '^"futures/ring/real_time",' "$work/runs.csv"

# A mistake keeps the results that were there.
cp "$work/runs.json" "$work/earlier.json"
expect 2 'Failed to match' --benchmark_filter=nothing "--benchmark_out=$work/runs.json"
expect 2 'unknown flag' --fastest "--benchmark_out=$work/runs.json"
expect 2 'overwritten' "$work/runs.json" "--report=$work/./runs.json"
cmp "$work/runs.json" "$work/earlier.json"
