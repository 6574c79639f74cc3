# shellcheck shell=bash
# What is run against a mutant. Each trial is short, so that the first kill comes early.

# shellcheck disable=SC2034 # for scripts/mutate
targets=(heddle-explore heddle-explore-unfenced heddle-orderings heddle-contract-tests
  heddle-feature-tests heddle-service-tests heddle-allocation-tests heddle-properties)

# trial RANK COMMAND...: rank 1 is always tried. Rank 2 repeats it on the other backends, and rank 3
# is slow.
trial() { printf '%s\t%s\n' "$1" "${*:2}"; }

rank_of() { if [[ $1 == segmented ]]; then echo 1; else echo 2; fi; }

# One trial for each suite and backend.
suite_trials() {
  local filter
  while read -r filter; do
    case $filter in
      *'*/segmented' | *'.*') trial 1 "$1" "--gtest_filter=$filter" --gtest_fail_fast ;;
      *) trial 2 "$1" "--gtest_filter=$filter" --gtest_fail_fast ;;
    esac
  done < <("./$1" --gtest_list_tests "--gtest_filter=${2:-*}" |
    awk '/^[^ ]+\.( |$)/ { suite = $1 } /^  / { sub(/^[^\/]*/, "", $1); print suite "*" $1 }' | sort -u)
}

# Runs in the build folder.
list_trials() {
  local explorer=verify/races/heddle-explore name
  suite_trials verify/contract/heddle-contract-tests
  suite_trials verify/contract/heddle-allocation-tests
  suite_trials verify/features/heddle-feature-tests
  suite_trials verify/service/heddle-service-tests
  suite_trials verify/properties/heddle-properties '*follows_the_model*'
  trial 1 verify/races/tests/heddle-explore-unfenced --queue segmented --race all --schedules 8000
  trial 1 verify/races/tests/heddle-explore-unfenced --queue segmented --race sweep-pop --schedules 10000
  for name in pool composed; do trial 1 verify/audit/heddle-orderings "$name"; done
  for name in "$@"; do
    trial "$(rank_of "$name")" verify/audit/heddle-orderings "$name"
    trial "$(rank_of "$name")" "$explorer" --queue "$name" --race all --schedules 8000
    trial "$(rank_of "$name")" "$explorer" --queue "$name" --race none --schedules 8000
  done
  for name in $("./$explorer" --list | cut -d ' ' -f 1); do
    # Only a search to the end finds a fault in the fences of a sweep, and these are short.
    if [[ $name == sweep-p* ]]; then
      trial 1 verify/races/tests/heddle-explore-unfenced --queue segmented --race "$name" --exhaustive
      trial 1 "$explorer" --queue all --race "$name" --exhaustive
    else
      trial 3 "$explorer" --queue segmented --race "$name" --exhaustive
    fi
  done
}
