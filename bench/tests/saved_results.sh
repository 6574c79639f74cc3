#!/usr/bin/env bash
# shellcheck source=bench/tests/expect.sh
source "$(dirname "$0")/expect.sh"

# Saved by format version 1, which every later release must read. Never rewrite it.
sample=$(dirname "$0")/results-v1.json
known_row='^empty-1p2w +far +29.7 +1.15 +25.8x$'
edited=$work/edited.json
edit() { sed -E "$1" "$sample" >"$edited"; }

expect 0 "$known_row" "$sample" --report "$work/report.html" --plot "$work/plot.svg"
for heading in 'Throughput against threads' 'Throughput against size' Latency CPU Memory; do
  grep -q "<h2>$heading</h2>" "$work/report.html"
done
# The answer comes before any other heading, and so before the plots.
[[ $(grep -m1 '<h2>' "$work/report.html") == '<h2>Which backend suits which load</h2>' ]]
sed '/<svg/q' "$work/report.html" | grep -F '<td>Tiny tasks, 1 producer<td>segmented<td>29.7 M/s<td>tbb'
grep -q 'heddle segmented<' "$work/plot.svg"

expect 0 '^Targets' "$sample" --targets
expect 0 '^Tiny tasks, 1 producer +segmented +29.7 M/s +tbb +1.15 M/s +25.8x$' "$sample" --summary

# The same runs, as if they were of the queues set.
edit '/empty-/s/tasks_per_second/items_per_second/; s/empty-1p([0-9]+)w/pairs-\1t-50ns/g
      s/cpu_percent/fairness_percent/'
expect 0 '^Slowest thread' "$edited" --report "$work/report.html"
grep -q '>Pairs of push and pop, 50ns apart' "$work/report.html"
grep -q '<h2>Fairness among threads</h2>' "$work/report.html"

edit '1s/^/\xEF\xBB\xBF/; s/$/\r/'
expect 0 "$known_row" "$edited"
edit 's/"cpu_time": [^,]*/"cpu_time": NaN/'
expect 0 "$known_row" "$edited"

expect 0 '^0 of the [1-9][0-9]* backend figures compared regressed' "$sample" "$sample"
edit '/segmented/s/("tasks_per_second": [.0-9]+)e\+0/\1e-0/'
expect 1 'empty-1p2w .* segmented .*REGRESSED' "$sample" "$edited"
expect 0 'improved' "$edited" "$sample"
expect 0 '^0 of' "$sample" "$edited" --threshold 100
edit 's/("probe_[a-z]+_ns": )[^,}]*/\10/g'
expect 2 'the placements differ' "$sample" "$edited"

# A name is text to the page and to gnuplot.
edit 's/segmented/<b>\&#x41;_@1\x60id\x60\x27/g'
expect 0 Saved "$edited" --report "$work/report.html"
grep -q $'<text>&#60;b&#62;&#38;#x41;_@1`id`\'</text>' "$work/report.html"
if grep -q '<b>' "$work/report.html"; then exit 1; fi

expect 2 'absent.json: No such file' "$work/absent.json"
expect 2 'Is a directory' "$work"
expect 2 'the limit is 32 MiB' /dev/zero
head -c 2000 "$sample" >"$edited"
expect 2 'edited.json: it is cut short or is not JSON.* line' "$edited"
edit 's/(format_version": )"1"/\1"2"/'
expect 2 'format version is 2' "$edited"
edit 's/heddle_format_version/other/'
expect 2 'lacks the string "heddle_format_version"' "$edited"
edit 's/("p50_us": )[^,}]*/\1"soon"/'
expect 2 'round-trip.*"p50_us" must be a number' "$edited"

# A file that is built to be costly is refused within the limits, and so within this much memory.
ulimit -v 1000000
# generate OPENING COUNT ENTRY: ENTRY may hold its number as %d.
generate() {
  awk -v opening="$1" -v count="$2" -v entry="$3" \
    'BEGIN { printf "%s", opening; for (n = 0; n < count; ++n) printf entry, n }' >"$edited"
}
generate '[' 3000 "$(printf '{},%.0s' {1..1000})\"\","
expect 2 'more than 1200000 values' "$edited"
generate '{"context": {' 1000 '"%d": 0,'
expect 2 'context: has more than 100 keys' "$edited"
generate '' 1000 '['
expect 2 'nested more than 16 deep' "$edited"
generate '{"context": {"heddle_format_version": "1"}, "benchmarks": [' 1001 \
  '{"run_type": "", "name": "%d/a/b", "probe_before_ns": 0, "probe_after_ns": 0},'
echo '{}]}' >>"$edited"
expect 2 'limit of 1000 workloads' "$edited"
