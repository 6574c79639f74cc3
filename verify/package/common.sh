# shellcheck shell=bash
# Starts a test in an empty folder that holds only the consumer project.

set -euxo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/consumer" "$work"
cd "$work"

# build_consumer CMAKE-ARGUMENT...: also shows that heddle asks for no package but Threads.
build_consumer() {
  cmake -S consumer -B build --trace-expand --trace-redirect=trace "$@"
  [[ $(grep -ioP ':  find_package\(\K\w+' trace | grep -vx heddle | sort -u) == Threads ]]
  cmake --build build
  [[ $(build/answer) == 42 ]]
}
