# The explorer's own tests.

enable_language(C)
include(harness/programs.cmake)

heddle_add_present(litmus bugs primitives findings replay interface)
