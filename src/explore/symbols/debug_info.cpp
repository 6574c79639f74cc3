#include "symbols/debug_info.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

namespace heddle::explore::runtime {
namespace {

Dwfl* open_process() {
  // Separate debug files are not looked for: libdw's search for them can reach the network.
  static const Dwfl_Callbacks callbacks{
      dwfl_linux_proc_find_elf,
      [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
         char**) { return -1; },
      nullptr, nullptr};
  Dwfl* process = dwfl_begin(&callbacks);
  dwfl_linux_proc_report(process, getpid());
  dwfl_report_end(process, nullptr, nullptr);
  return process;
}

// dwarf_getscopes() misses a lambda, whose entry lies inside a function that does not hold its
// code.
const std::vector<Dwarf_Die>& functions_in(Dwarf_Die unit) {
  static std::map<void*, std::vector<Dwarf_Die>> known;
  const auto [entry, is_new] = known.try_emplace(unit.addr);
  auto add = [&functions = entry->second](Dwarf_Die die) {
    if (dwarf_tag(&die) == DW_TAG_subprogram &&
        (dwarf_hasattr(&die, DW_AT_low_pc) != 0 || dwarf_hasattr(&die, DW_AT_ranges) != 0)) {
      functions.push_back(die);
    }
  };
  if (is_new) for_each_descendant(unit, add);
  return entry->second;
}

// clang writes no address table, so dwfl_module_addrdie() would find nothing.
Dwarf_Die* unit_at(std::uintptr_t pc, Dwarf_Addr& bias) {
  Dwfl_Module* module = module_at(pc);
  Dwarf_Die* unit = nullptr;
  while (module != nullptr && (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr) {
    if (dwarf_haspc(unit, pc - bias) > 0) break;
  }
  return unit;
}

std::string source_path(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  const char* folder = text_attribute(unit, DW_AT_comp_dir);
  return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

std::string inlined_name(Dwarf_Die& call) {
  const char* symbol = text_attribute(call, DW_AT_linkage_name);
  return plain_name(symbol != nullptr ? symbol : dwarf_diename(&call));
}

}  // namespace

Dwfl_Module* module_at(std::uintptr_t address) {
  static Dwfl* const process = open_process();
  Dwfl_Module* module = dwfl_addrmodule(process, address);
  const auto own_code = reinterpret_cast<std::uintptr_t>(&open_process);
  return module == dwfl_addrmodule(process, own_code) ? nullptr : module;
}

std::vector<Dwarf_Die> scopes_at(std::uintptr_t pc) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = unit_at(pc, bias);
  std::vector<Dwarf_Die> scopes;
  if (unit == nullptr) return scopes;
  for (Dwarf_Die function : functions_in(*unit)) {
    if (scopes.empty() && dwarf_haspc(&function, pc - bias) > 0) scopes.push_back(function);
  }
  for (std::size_t depth = 0; depth < scopes.size(); ++depth) {
    for_each_child(scopes[depth], [&](Dwarf_Die child) {
      if (scopes.size() == depth + 1 && dwarf_haspc(&child, pc - bias) > 0) scopes.push_back(child);
    });
  }
  return scopes;
}

// "bool ns::queue<int>::push<true>(int&&) const" becomes "ns::queue::push".
std::string plain_name(const char* symbol) {
  if (symbol == nullptr) return {};
  const std::string bare(symbol, std::strcspn(symbol, "."));  // without a suffix such as ".cold"
  std::string full = bare.starts_with("_Z") ? boost::core::demangle(bare.c_str()) : bare;
  boost::erase_all(full, "(anonymous namespace)::");
  std::string name;
  int depth = 0;
  bool after_parameters = false;
  for (std::size_t i = 0; i < full.size(); ++i) {
    const char each = full[i];
    if (depth == 0 && name.ends_with("operator")) {
      return name + full.substr(i, std::min(full.find('(', i + 1), full.find("[abi:", i)) - i);
    }
    if (each == '{' && depth == 0) name += "lambda";
    if (std::strchr("<({[", each) != nullptr) {
      ++depth;
    } else if (std::strchr(">)}]", each) != nullptr) {
      after_parameters = --depth == 0 && each == ')';
    } else if (depth == 0 && each == ' ') {
      if (!after_parameters) name.clear();  // that was the return type
      if (after_parameters) i = std::min(full.find("::", i), full.size()) - 1;
    } else if (depth == 0) {
      name += each;
    }
  }
  return name;
}

std::vector<source_frame> read_frames(std::uintptr_t pc) {
  Dwfl_Module* module = module_at(pc);
  if (module == nullptr) return {};
  std::vector<source_frame> frames(1);
  Dwarf_Addr bias = 0;
  if (Dwarf_Die* unit = unit_at(pc, bias)) {
    Dwarf_Line* line = dwarf_getsrc_die(unit, pc - bias);
    frames[0].file = source_path(*unit, dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &frames[0].line);
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    for (std::vector<Dwarf_Die> scopes = scopes_at(pc); !scopes.empty(); scopes.pop_back()) {
      Dwarf_Die& call = scopes.back();
      if (dwarf_tag(&call) != DW_TAG_inlined_subroutine) continue;
      frames.back().function = inlined_name(call);
      const char* file =
          dwarf_filesrc(files, number_attribute(call, DW_AT_call_file), nullptr, nullptr);
      frames.push_back({{},
                        source_path(*unit, file),
                        static_cast<int>(number_attribute(call, DW_AT_call_line))});
    }
  }
  frames.back().function = plain_name(dwfl_module_addrname(module, pc));
  return frames;
}

}  // namespace heddle::explore::runtime
