#!/usr/bin/env bash
# heddle-audit, as a user meets it.
# Usage: command.sh BIN-DIR
sources=$(realpath "$(dirname "$0")")
# shellcheck source-path=SCRIPTDIR
source "$sources/../../tests/explore/harness/expect.sh"
PATH=$1:$PATH
export HEDDLE_RUNS=300

line_of() { grep -n -- "$1" "$source" | cut -d : -f 1; }

# The audit reads the comments each time, so one build serves every edit of them.
source='a b/message.cpp'
mkdir 'a b'
cp "$sources/message.cpp" "$source"
expect_exit 0 heddle-c++ -std=c++20 -O1 "$source" -o message
store=message.cpp:$(line_of ready.store) count=message.cpp:$(line_of sent.fetch_add)

expect_exit 1 heddle-audit ./message
expect_text "^needed +a b/$store seq_cst: data race"
expect_text "^needed .*:$(line_of ready.load) acquire: data race"
expect_text "^UNEXPLAINED a b/$count acq_rel: nothing failed with relaxed"
expect_text '^3 audited: 2 needed, 0 explained, 1 unexplained'
[[ ! -e heddle-failures ]] || fail "the audit left replay files"
expect_exit 0 heddle-audit --only "$store" ./message
expect_exit 0 heddle-audit --except "$count" ./message
expect_text '^2 audited'
expect_exit 1 heddle-audit --to acq_rel ./message
expect_text "^UNEXPLAINED a b/$store"
expect_text '^1 audited'

# comment LINE TEXT: the source as it was, with TEXT at the end of that line and CRLF line ends.
comment() { sed "$1s|\$| $2|; s/\$/\r/" "$sources/message.cpp" >"$source"; }
line=$(line_of sent.fetch_add)
comment "$line" '// audit: a debugger reads it'
expect_exit 0 heddle-audit ./message
expect_text "^explained +a b/$count acq_rel: a debugger reads it$"
comment $((line - 1)) 'Audit: for a debugger'
expect_exit 0 heddle-audit --skip-explained ./message
expect_text '^explained .* for a debugger$'
comment "$line" '// audit:'
expect_exit 1 heddle-audit ./message
comment $((line - 2)) '// audit: this is about another line'
expect_exit 1 heddle-audit ./message

# A failure that the weakening did not cause is no evidence.
expect_exit 1 heddle-audit ./message -- ./message broken
expect_text "'./message broken' fails with nothing weakened: data race"
# shellcheck disable=SC2016 # for the inner shell
expect_exit 2 heddle-audit sh -c './message && [ -z "$HEDDLE_WEAKEN" ]'
expect_text 'exited 1 with no verdict, weakened at'

expect_exit 2 heddle-audit true
expect_text 'ran no check'
expect_exit 2 heddle-audit --only absent.cpp ./message
expect_text 'no run reached'
expect_exit 2 heddle-audit --to seq_cst ./message
expect_text 'relaxed, acquire, release or acq_rel'
expect_exit 2 heddle-audit ./absent
expect_exit 2 heddle-audit
expect_exit 0 heddle-audit --help
expect_text '--skip-explained'
