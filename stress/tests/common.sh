# shellcheck shell=bash
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$1; the output was:" >&2
  cat output >&2
  exit 1
}

# expect STATUS TEXT COMMAND...: the command exits with that status and prints that text.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >output 2>&1 || status=$?
  ((status == wanted)) || fail "$* exited with $status, not $wanted"
  grep -qF -- "$text" output || fail "$* did not print: $text"
}
