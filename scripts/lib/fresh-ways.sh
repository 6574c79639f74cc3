#!/usr/bin/env bash
# Usage: fresh-ways.sh WAY [ARGUMENT...]
# What a newcomer types in a new checkout. scripts/fresh runs it inside its root.
set -euo pipefail
export CTEST_OUTPUT_ON_FAILURE=1 # the root, and the log in it, is gone afterwards

# follow PAGE HEADING: runs the section's `sh` blocks. A line marked `# fails` must exit with 1.
follow() {
  local lines line status expected
  mapfile -t lines < <(sed -n "/^## $2\$/,/^## /{/^\`\`\`sh\$/,/^\`\`\`\$/{/^\`/!p}}" "$1")
  if ((${#lines[@]} == 0)); then
    echo "$1 has no commands under '$2'" >&2
    exit 1
  fi
  for line in "${lines[@]}"; do
    echo "\$ $line"
    status=0 expected=0
    [[ $line != *'# fails'* ]] || expected=1
    eval "$line" || status=$?
    if ((status != expected)); then
      echo "$1: that line exited with $status, not $expected" >&2
      exit 1
    fi
  done
}

install_and_use() {
  cp verify/tests/package/consumer/answer.cpp app.cpp
  follow docs/installing.md 'Into a prefix'
  [[ $(./a.out) == 42 ]]
}

case $1 in
  install) install_and_use ;;
  kit)
    install_and_use
    follow docs/writing-a-backend.md 'Checking it'
    (follow docs/checking-a-queue.md 'An example')
    follow docs/writing-a-backend.md 'Finding and replaying a failure'
    ;;
  *) "scripts/$1" "${@:2}" ;;
esac
