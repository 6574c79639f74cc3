#pragma once

// Which code has run that the explorer does not check: the libraries that are not instrumented, the
// places that g++'s plugin marks, and what clang leaves out.

#include <cstddef>
#include <set>
#include <string>

#include "symbols/symbols.hpp"

namespace heddle::explore::runtime {

enum class unseen_kind { inline_assembly, assembly_under_clang, volatile_access, exempt_function };
void note_unseen_place(unseen_kind kind, const void* pc);

// Before a library that a run has loaded is unloaded.
void note_loaded_libraries();

// As result::unseen has them, for all the runs of this worker.
std::set<std::string> describe_unseen_code();

// What has run since the trace's event of this index and was not followed either, so that it may
// order two accesses which seem to race.
std::set<std::string> describe_unseen_code_since(std::size_t event);

}  // namespace heddle::explore::runtime
