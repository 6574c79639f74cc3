# shellcheck shell=bash
# What each entry point needs from the system, and its installation.

# USES, DEBIAN PACKAGE, and what shows that it is there: a command, a <header>, a -llibrary or a
# /file. Looking for the thing itself accepts it from any source, and Boost at any version. The
# scripts go on without a package that is `optional`.
package_table() {
  local gcc plugins boost
  gcc=$(g++ -dumpversion 2>/dev/null || echo VERSION)
  plugins=$(g++ -print-file-name=plugin 2>/dev/null)
  # Boost's unversioned packages would remove another version that is installed.
  boost=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' 'libboost*-dev' 2>/dev/null |
    sed -nE 's/^installed libboost([0-9.]+)-dev$/\1/p')
  cat <<TABLE
build          g++                       g++
build          cmake                     cmake
build          ninja-build               ninja
build          libbenchmark-dev          <benchmark/benchmark.h>
build          libcli11-dev              <CLI/CLI.hpp>
build          libconcurrentqueue-dev    <concurrentqueue/concurrentqueue.h> <concurrentqueue/moodycamel/concurrentqueue.h>
build          libfmt-dev                <fmt/format.h>
build          libpugixml-dev            <pugixml.hpp>
build          nlohmann-json3-dev        <nlohmann/json.hpp>
build          libboost$boost-dev         <boost/version.hpp>
build          libboost-context$boost-dev -lboost_context
build          libdw-dev                 <elfutils/libdwfl.h>
build          libzydis-dev              <Zydis/Zydis.h>
build          libzycore-dev             <Zycore/Types.h>
build,optional gcc-$gcc-plugin-dev       $plugins/include/gcc-plugin.h
peer,optional  libtbb-dev                <oneapi/tbb/task_arena.h>
peer,optional  libatomic-queue-dev       <atomic_queue/atomic_queue.h>
peer,optional  relacy-dev                <relacy/relacy.hpp>
plot           gnuplot-nox               gnuplot
install        make                      make
install,test   pkgconf                   pkg-config
install,test   dpkg-dev                  dpkg-shlibdeps
install,test   file                      file
kit,test       libgtest-dev              <gtest/gtest.h>
kit,test       librapidcheck-dev         <rapidcheck.h>
test           libgmock-dev              <gmock/gmock.h>
test           catch2                    <catch2/catch.hpp> <catch2/catch_test_macros.hpp>
test           doctest-dev               <doctest/doctest.h>
test           default-jdk-headless      javac
test           gdb                       gdb
test           git                       git
test           zlib1g-dev                <zlib.h>
test,optional  promtool                  promtool
libraries      pkgconf                   pkg-config
libraries      libabsl-dev               <absl/synchronization/mutex.h>
libraries      libck-dev                 <ck_pr.h>
libraries      libglib2.0-dev            <glib-2.0/glib.h>
libraries      libjemalloc-dev           <jemalloc/jemalloc.h>
libraries      libtbb-dev                <oneapi/tbb/task_arena.h>
libraries      liburcu-dev               <urcu.h>
libraries      libleveldb-dev            <leveldb/db.h>
libraries      libsqlite3-dev            <sqlite3.h>
libraries      libuv1-dev                <uv.h>
cross          g++-aarch64-linux-gnu     aarch64-linux-gnu-g++
cross          qemu-user                 qemu-aarch64
lint,libc++    clang-19                  clang++-19
lint           clang-format-19           clang-format-19
lint           clang-tidy-19             clang-tidy-19
lint,names     clang-tools-19            clang-scan-deps-19
lint           shellcheck                shellcheck
reference      doxygen                   doxygen
names          xsltproc                  xsltproc
fresh          debootstrap               /usr/sbin/debootstrap
fresh          debian-archive-keyring    /usr/share/keyrings/debian-archive-keyring.gpg
fresh          git                       git
32-bit         g++-$gcc-multilib         /usr/lib/gcc/x86_64-linux-gnu/$gcc/32/libstdc++.a
32-bit         lib32z1-dev               /usr/lib32/libz.so
TABLE
}

any_present() {
  local sign compiler
  read -ra compiler <<<"${CXX:-g++}"
  for sign; do
    case $sign in
      \<*) printf '#if !__has_include(%s)\n#error\n#endif\n' "$sign" | "${compiler[@]}" -E -xc++ - ;;
      -l*) [[ $("${compiler[@]}" "-print-file-name=lib${sign#-l}.so") == /* ]] ;;
      */*) [[ -e $sign ]] ;;
      *) command -v "$sign" ;;
    esac &>/dev/null && return
  done
  return 1
}

# missing_packages USE...
missing_packages() {
  local row use
  while read -ra row; do
    for use; do
      [[ ,${row[0]}, == *,"$use",* ]] || continue
      any_present "${row[@]:2}" || echo "${row[1]}"
      break
    done
  done < <(package_table || true)
}

# A prefix for commands that need root.
as_root=()
((EUID == 0)) || as_root=(sudo)

# apt_install PACKAGE...: those of them that apt has. One name that it lacks would stop them all.
apt_install() {
  local package offered=()
  for package; do
    if LC_ALL=C apt-cache policy "$package" | grep -xA 2 -F "$package:" |
      grep 'Candidate: [0-9]' >/dev/null; then
      offered+=("$package")
    fi
  done
  ((${#offered[@]} > 0)) || return 0
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${offered[*]}"
  # A new machine often holds the lock for its first unattended upgrade.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends --no-remove "${offered[@]}" >/dev/null </dev/null
}

# install_missing USE...
install_missing() {
  local missing
  # It also fails if only another vendor's source is down.
  "${as_root[@]}" apt-get -qq update || true
  # First, since some packages are named for its version.
  if [[ $(missing_packages "$@") == g++$'\n'* ]]; then apt_install g++ || return; fi
  mapfile -t missing < <(missing_packages "$@")
  apt_install "${missing[@]}"
}

# require_packages USE...: installs what is missing if there is apt, and names what then remains.
require_packages() {
  local missing
  [[ -n $(missing_packages "$@") ]] || return 0
  if any_present apt-get && any_present "${as_root[@]:-apt-get}"; then
    install_missing "$@" >&2 || true
  fi
  missing=$(missing_packages "$@")
  [[ -n $missing ]] || return 0
  echo "Missing, by their names on Debian: ${missing//$'\n'/ }" >&2
  if grep -qvxFf <(missing_packages optional) <<<"$missing"; then
    fail 2 "install them, then run this again"
  fi
  echo "The build goes on without them." >&2
}

# An older CMake says only that it does not know the presets' version.
require_cmake() {
  local least found
  least=$(sed -n 's/^cmake_minimum_required(VERSION \(.*\))$/\1/p' CMakeLists.txt)
  found=$(cmake --version | sed -n '1s/.* //p')
  printf '%s\n' "$least" "$found" | sort -CV || fail 2 "needs CMake $least or later, not $found"
}

# Prints the Debian mirror that apt uses here, if there is one.
debian_mirror() {
  local release
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  grep -qx ID=debian /etc/os-release || return 0
  # shellcheck disable=SC2016 # apt expands it
  apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" \
    'Component: main' | sed -n '/^https\?:/p' | sed -n 1p
}
