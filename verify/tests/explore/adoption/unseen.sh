#!/bin/bash
# What a report says of code that the explorer cannot see into, or that is a library's.
# Usage: unseen.sh WRAPPER_FOLDER TEST
sources=$(realpath "$(dirname "$0")")
# shellcheck source-path=SCRIPTDIR
source "$sources/../harness/expect.sh"
PATH=$1:$PATH

expect_no_text() { if grep -Eiq -- "$1" report; then fail "the report matches: $1"; fi; }

# expect_named REGEX: a pass names it. Its lock is followed, so a race is not in doubt.
expect_named() {
  expect_exit 0 HEDDLE_RUNS=1000 ./program locked
  expect_text "not seen: $1"
  expect_text 'assumed: '
  expect_no_text ', exhaustive|pause'
  expect_exit 1 ./program careless
  expect_no_text 'may be false'
}

test_shared_library_is_named() {
  expect_exit 0 gcc -DLIBRARY -shared -fPIC -s "$sources/spin_lock.c" -o liblock.so
  expect_exit 0 heddle-cc -DCALLER "$sources/spin_lock.c" ./liblock.so -o program
  expect_named 'liblock.so is not instrumented'
}

test_archive_is_named() {
  expect_exit 0 gcc -DLIBRARY -c "$sources/spin_lock.c" -o lock.o
  ar rc liblock.a lock.o
  expect_exit 0 heddle-cc -DCALLER "$sources/spin_lock.c" -L. -llock -o program
  expect_named 'give and 1 more .* not instrumented'
}

test_inline_assembly_is_named() {
  expect_exit 0 heddle-cc -O1 "$sources/spin_lock.c" -o program
  expect_named 'inline assembly at spin_lock.c:18'
}

test_what_the_source_exempts_is_named() {
  echo '#include <pthread.h>
    void AnnotateBenignRaceSized(const char*, int, void*, long, const char*);
    int count;
    __attribute__((no_sanitize("thread"))) void* hidden(void* none) { ++count; return none; }
    void* benign(void* none) { ++count; return none; }
    int main(int words, char** unused) {
      if (words > 1) AnnotateBenignRaceSized("", 0, &count, sizeof count, "");
      pthread_t t; pthread_create(&t, 0, words > 1 ? benign : hidden, 0); ++count; pthread_join(t, 0); }' >main.c
  expect_exit 0 heddle-cc main.c -o program
  expect_exit 0 HEDDLE_RUNS=100 ./program
  expect_text 'not seen: a no_sanitize function at main.c:4'
  expect_no_text exhaustive
  expect_exit 0 HEDDLE_RUNS=100 ./program annotated
  expect_text '[1-9][0-9]* racing pairs suppressed'
  expect_no_text exhaustive
}

test_loaded_library_is_named() {
  expect_exit 0 gcc -DLIBRARY -shared -fPIC "$sources/spin_lock.c" -o liblock.so
  echo '#include <dlfcn.h>
    int main(int closes, char** unused) { void* it = dlopen("./liblock.so", RTLD_NOW); return closes > 1 ? dlclose(it) : !it; }' >main.c
  expect_exit 0 heddle-cc main.c -o program
  expect_exit 0 HEDDLE_RUNS=100 ./program
  expect_text 'not seen: liblock.so'
  expect_exit 0 ./program closes
  expect_text 'not seen: liblock.so'
}

test_instrumented_library_is_seen() {
  expect_exit 0 heddle-cc -DLIBRARY -shared -fPIC "$sources/spin_lock.c" -o liblock.so
  expect_exit 0 heddle-cc -DCALLER "$sources/spin_lock.c" ./liblock.so -o program
  expect_exit 0 HEDDLE_STRATEGY=systematic ./program locked
  expect_text ', exhaustive'
  expect_no_text 'not seen'
}

test_missing_plugin_is_named() {
  # Another gcc, as its version says, which has no headers for plugins.
  cat >bare-gcc <<'SCRIPT'
#!/bin/sh
case $1 in --version) echo "gcc (bare) 12" ;; -print-file-name=plugin) echo plugin ;; *) exec gcc "$@" ;; esac
SCRIPT
  chmod +x bare-gcc
  expect_exit 0 HEDDLE_CC=./bare-gcc XDG_CACHE_HOME="$PWD" heddle-cc "$sources/spin_lock.c" -o program
  expect_exit 0 ./program alone
  expect_text "not seen: g\+\+ ran without heddle's plugin"
  expect_no_text exhaustive
}

test_what_clang_hides_is_named() {
  need clang-19
  echo '#include <pthread.h>
    int count;
    void* set(void* none) { __asm__("movl %1, %0" : "=m"(count) : "r"(1)); return none; }
    int main(void) { pthread_t t; pthread_create(&t, 0, set, 0); count = 2; pthread_join(t, 0); }' >main.c
  expect_exit 0 heddle-cc main.c -o program
  expect_exit 1 ./program
  expect_exit 0 HEDDLE_CC=clang-19 heddle-cc main.c -o program
  expect_exit 0 HEDDLE_RUNS=100 ./program
  expect_text 'not seen: what clang hides'
  expect_no_text ', exhaustive'
}

test_race_inside_a_library_shows_the_frame() {
  echo '#include <pthread.h>
    #include <cstdio>
    #include <vector>
    char line[20];
    std::vector<int> list;
    void* work(void* formats) { formats ? void(snprintf(line, 20, "%p", formats)) : list.push_back(1); return 0; }
    int main(int, char** words) { pthread_t t; pthread_create(&t, 0, work, words[1]); work(words[1]); pthread_join(t, 0); }' >main.cpp
  expect_exit 0 heddle-c++ main.cpp -o program
  expect_exit 1 ./program
  expect_text 'T1 reads at main.cpp:6 in work'
  expect_text 'T1 reads inside std::vector::[a-z_]+ at [a-z_.]+:[0-9]+'
  expect_text 'Both accesses lie inside a library'
  expect_exit 1 ./program formats
  expect_text 'T0 writes inside snprintf$'
}

"test_$2"
