name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:12
      # g++ 12's sanitizers need `setarch -R`, which the default profile refuses.
      options: --security-opt seccomp=unconfined
    strategy:
      fail-fast: false
      matrix:
        preset: [release, tsan, asan]
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test ${{ matrix.preset }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-${{ matrix.preset }}
          path: |
            build/*/results.xml
            build/*/Testing/Temporary/LastTest.log
            build/**/*failures/
