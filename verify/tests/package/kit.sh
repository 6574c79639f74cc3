#!/usr/bin/env bash
# Usage: kit.sh BUILD-DIR [all]
# The examples pass the kit's checks against a moved install, and each planted fault is caught.
# Without `all` it builds only the programs that need the explorer, and one stress tool.
build_dir=$(realpath "$1")
# shellcheck source=verify/tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move "$build_dir" --component heddle-development
cp -R "$prefix/share/heddle/example" "my project"
cp consumer/planted_queues.hpp "my project"
sed 's/example/weak/; s/1, std::memory_order_release/1, std::memory_order_relaxed/' \
  "my project/bare/ring.hpp" >"my project/weak.hpp"
sed 's/example/strong/; s/next.load(std::memory_order_relaxed)/next.load()/' \
  "my project/bare/ring.hpp" >"my project/strong.hpp"
cat >>"my project/CMakeLists.txt" <<'END'
add_subdirectory(bare)
heddle_check_queue(NAME weak TYPE weak::ring HEADER weak.hpp ORDER fifo)
heddle_check_queue(NAME excused TYPE weak::ring HEADER weak.hpp SUPPRESS race:weak::ring race:parcels)
heddle_check_queue(NAME strong TYPE strong::ring HEADER strong.hpp ORDER fifo)
set(window TYPE planted::window HEADER planted_queues.hpp)
heddle_check_queue(NAME unordered ${window} ORDER per_producer)
heddle_check_queue(NAME within ${window} RANK_ERROR 64)
heddle_check_queue(NAME beyond ${window} RANK_ERROR 63)
heddle_check_queue(NAME late ${window} DELAY 1000)
heddle_check_backend(NAME boastful TYPE planted::boastful HEADER planted_queues.hpp)
get_target_property(headers heddle::heddle INTERFACE_INCLUDE_DIRECTORIES)
heddle_check_queue(NAME free TYPE heddle::ring_queue HEADER ${headers}/heddle/queues/ring_queue.hpp)
END

cmake -S "my project" -B build "-DCMAKE_PREFIX_PATH=$prefix" | tee configured
if grep 'takes minutes' configured; then exit 1; fi
run_tests=(ctest --test-dir build --output-on-failure --no-tests=error --tests-regex)
kit=build/heddle-kit

if [[ ${2:-} == all ]]; then
  cmake --build build --parallel "$(nproc)"
  "${run_tests[@]}" '^(boost|boastful|vyukov)\.' --exclude-regex boastful.progress
  $kit/heddle-bench --rounds=1 '--benchmark_filter=^futures/(boost|segmented|asio)/' >table
  for name in boost asio; do grep $name table; done
  $kit/heddle-bench --set queues --rounds=1 '--benchmark_filter=/(vyukov|boost-lockfree)/' >table
  for name in vyukov boost-lockfree; do grep $name table; done
else
  cmake --build build --target heddle-explore heddle-check-queue heddle-stress-tsan
  for queue in boost boastful; do $kit/heddle-explore --queue $queue --schedules 2000; done
  HEDDLE_RUNS=500 "${run_tests[@]}" '^boost\.tsan|^vyukov\.'
fi

# caught TEXT COMMAND...: as must_fail, and leaves `verdict` and one replay file.
caught() {
  rm -rf heddle-failures
  must_fail "$@"
  verdict=$(grep -m 1 '^heddle: ' output)
}

caught 'FAILED on broken' $kit/heddle-explore --queue broken --schedules 20000
must_fail "$verdict" $kit/heddle-explore --replay heddle-failures/*.json

check=$kit/heddle-check-queue
for fault in 'boast histories:no order explains this' 'boast progress:stuck in a' \
  'weak races:data race'; do
  read -ra words <<<"${fault%:*}"
  caught "${fault#*:}" $check "${words[@]}"
  must_fail "$verdict" env HEDDLE_REPLAY="$(echo heddle-failures/*.json)" $check "${words[@]}"
done
HEDDLE_RUNS=500 $check excused races
must_fail 'no order explains this' $check unordered histories
must_fail 'against the ORDER' $check unordered turns
HEDDLE_RUNS=200 $check within histories turns 2>&1 | grep 'rank error was at most 64'
must_fail 'passed 64 older elements' $check beyond turns
must_fail '1001 later elements' $check late turns
must_fail 'stuck in a push' $check within progress
must_fail 'stuck in a push' $check boastful progress
$check free progress 2>&1 | grep -E 'at all [1-9][0-9]+ places'
HEDDLE_RUNS=500 "${run_tests[@]}" '^strong\.audit' >output && exit 1
grep 'UNEXPLAINED.*strong.hpp:.* seq_cst' output
grep '4 audited: 3 needed' output
