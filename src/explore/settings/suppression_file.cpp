#include "settings/suppression_file.hpp"

#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <boost/algorithm/string/trim.hpp>

#include "model/suppression_rule.hpp"
#include "src/files/bounded_json.hpp"
#include "src/files/text.hpp"

namespace heddle::explore::runtime {

std::vector<std::string> read_suppressions(const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::vector<std::string> rules;
  std::size_t line_number = 0;
  try {
    const std::string text = files::read_bounded(path, /*mebibytes=*/1);
    std::istringstream lines(
        text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    for (std::string line; std::getline(lines, line);) {
      ++line_number;
      boost::trim(line);
      if (line.empty() || line.starts_with('#')) continue;
      rules.push_back(files::well_formed_text(line));
      static_cast<void>(suppression_rule(rules.back()));
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("cannot read the suppressions in {}: {}{}", path,
                    line_number == 0 ? "" : fmt::format("line {}: ", line_number), error.what()));
  }
  return rules;
}

}  // namespace heddle::explore::runtime
