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
grep -q 'heddle segmented<' "$work/plot.svg"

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
expect 2 'over the limit of 32 MiB' /dev/zero
head -c 2000 "$sample" >"$edited"
expect 2 'edited.json: it is not JSON.* line' "$edited"
edit 's/(format_version": )"1"/\1"2"/'
expect 2 'format version is 2' "$edited"
edit 's/heddle_format_version/other/'
expect 2 'lacks the string "heddle_format_version"' "$edited"
edit 's/("p50_us": )[^,}]*/\1"soon"/'
expect 2 'round-trip.*"p50_us" must be a number' "$edited"
