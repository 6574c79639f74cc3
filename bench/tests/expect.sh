# shellcheck shell=bash
# For tests that run heddle-bench, their first argument, as a user does. They look at no speed.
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
