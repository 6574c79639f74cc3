#include "engine/unseen_calls.hpp"

#include <link.h>

#include <map>

#include "engine/run.hpp"
#include "engine/trace.hpp"
#include "symbols/unseen_code.hpp"

namespace heddle::explore::runtime {
namespace {

// By address: the number of traced events when it last ran.
std::map<std::pair<std::uintptr_t, unseen_kind>, std::size_t> places_run;

std::set<std::string> libraries_met;
std::set<std::string> unseen_while_loaded;

std::string describe_place(unseen_kind kind, const source_frame* frame) {
  constexpr const char* names[] = {"inline assembly", "inline assembly",
                                   "volatile data beside a compiler barrier",
                                   "a no_sanitize function"};
  return names[static_cast<unsigned>(kind)] + (" at " + place_of(frame));
}

// A header of atomics has dozens of such lines, so each file is named once.
void add_places(std::set<std::string>& descriptions) {
  std::map<std::pair<unseen_kind, std::string>, const source_frame*> first_in_file;
  for (const auto& [place, events] : places_run) {
    const auto [pc, kind] = place;
    if (kind == unseen_kind::exempt_function) {
      descriptions.insert(describe_place(kind, user_frame(pc)));
      continue;
    }
    const source_frame* frame = user_frame(pc);
    const source_frame*& first = first_in_file[{kind, frame != nullptr ? frame->file : ""}];
    if (first == nullptr || (frame != nullptr && frame->line < first->line)) first = frame;
  }
  for (const auto& [file, frame] : first_in_file) {
    descriptions.insert(describe_place(file.first, frame));
  }
}

}  // namespace

void note_unseen_place(unseen_kind kind, const void* pc) {
  places_run[{call_before(pc), kind}] = recorded_trace().events.size();
}

void note_loaded_libraries() {
  const outside_run outside;
  bool has_new = false;
  for (const link_map* each = _r_debug.r_map; each != nullptr; each = each->l_next) {
    has_new |= libraries_met.insert(each->l_name).second;
  }
  if (!has_new) return;
  for (const unseen_code& each : find_unseen_code_afresh())
    unseen_while_loaded.insert(each.description);
}

std::set<std::string> describe_unseen_code() {
  std::set<std::string> descriptions = unseen_while_loaded;
  for (const unseen_code& each : find_unseen_code()) descriptions.insert(each.description);
  add_places(descriptions);
  if (worker.ran_clang_code) {
    descriptions.insert(
        "what clang hides: plain moves in inline assembly, large structs that are passed by value, "
        "and some accesses to the stack; g++ hides none of these");
  }
  return descriptions;
}

std::set<std::string> describe_unseen_code_since(std::size_t event) {
  std::set<std::string> descriptions;
  for (const unseen_code& code : find_unseen_code()) {
    if (code.functions.empty() && code.followed.empty()) descriptions.insert(code.description);
  }
  for (const auto& [place, events] : places_run) {
    const auto [pc, kind] = place;
    // Under clang its plain moves look like the compiler's own.
    if (kind == unseen_kind::assembly_under_clang ||
        (kind == unseen_kind::exempt_function && events > event)) {
      descriptions.insert(describe_place(kind, user_frame(pc)));
    }
  }
  return descriptions;
}

}  // namespace heddle::explore::runtime
