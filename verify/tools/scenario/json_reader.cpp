#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>

#include <fmt/format.h>

#include "src/files/bounded_json.hpp"
#include "verify/tools/scenario/file_fields.hpp"
#include "verify/tools/scenario/json.hpp"

namespace heddle::verify {
namespace {

using files::place_of;
using nlohmann::json;

// A valid scenario reaches the limit on bytes before those on values and keys.
constexpr files::json_limits file_limits{.mebibytes = limit::file_bytes >> 20,
                                         .depth = 8,
                                         .values = 500'000,
                                         .keys = 500'000,
                                         .keys_per_object = limit::tasks,
                                         .hand_written = true,
                                         .stretch_mebibytes = limit::file_bytes >> 20};

struct reader {
  const json& value;
  std::string place;

  void expect(bool holds, const char* what) const {
    if (holds) return;
    throw scenario_error(place, fmt::format("must be {}; found {}", what, value.type_name()));
  }

  void read(bool& flag) const {
    expect(value.is_boolean(), "true or false");
    flag = value.get<bool>();
  }

  void read(std::string& text) const {
    expect(value.is_string(), "a string");
    text = value.get<std::string>();
  }

  template <std::signed_integral Number>
  void read(Number& number) const {
    expect(value.is_number(), "a whole number");
    const double wide = value.get<double>();
    if (std::abs(wide) > std::min(1e15, static_cast<double>(std::numeric_limits<Number>::max()))) {
      throw scenario_error(place, "is too large");
    }
    number = static_cast<Number>(wide);
    if (static_cast<double>(number) != wide) throw scenario_error(place, "must be a whole number");
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void read(Enum& choice) const {
    std::string text;
    read(text);
    const auto& names = names_of<Enum>;
    const auto found = std::find(names.begin(), names.end(), text);
    if (found == names.end()) {
      std::string valid;
      for (const std::string_view name : names) valid += fmt::format(" {}", name);
      throw scenario_error(place, "must be one of" + valid);
    }
    choice = static_cast<Enum>(found - names.begin());
  }

  template <class T>
  void read(std::optional<T>& given) const {
    if (!value.is_null()) read(given.emplace());
  }

  template <class T>
  void read(std::vector<T>& list) const {
    expect(value.is_array(), "a list");
    for (const json& element : value) {
      const reader inner{element, fmt::format("{}[{}]", place, list.size())};
      inner.read(list.emplace_back());
    }
  }

  void read(std::map<int, behaviour>& tasks) const {
    expect(value.is_object(), "an object");
    for (const auto& [key, element] : value.get_ref<const json::object_t&>()) {
      int number = 0;
      std::from_chars(key.data(), key.data() + key.size(), number);
      const reader inner{element, place_of(place, key)};
      if (key != std::to_string(number))
        throw scenario_error(inner.place, "is not a task's number");
      inner.read(tasks[number]);
    }
  }

  void read(operation& step) const {
    if (!value.is_string()) return read<operation>(step);
    const json written_out = json::object({{"op", value}});
    reader{written_out, place}.read<operation>(step);
  }

  template <class Record>
    requires std::is_class_v<Record>
  void read(Record& record) const {
    expect(value.is_object(), "an object");
    std::vector<std::string> known;
    const char* missing = nullptr;
    fields_of(record, [&](const char* key, auto member, bool required = false) {
      known.emplace_back(key);
      if (const auto found = value.find(key); found != value.end()) {
        reader{*found, place_of(place, key)}.read(record.*member);
      } else if (required && missing == nullptr) {
        missing = key;
      }
    });
    // Without the first key, the others cannot be told. Else a missing key may only be misspelt.
    if (missing == nullptr || missing != known.front()) refuse_keys_but(known);
    if (missing != nullptr) throw scenario_error(place, fmt::format("needs \"{}\"", missing));
  }

  void refuse_keys_but(const std::vector<std::string>& known) const {
    for (const auto& [key, element] : value.get_ref<const json::object_t&>()) {
      if (std::find(known.begin(), known.end(), key) != known.end()) continue;
      std::string valid;
      for (const std::string& name : known) valid += " " + name;
      throw scenario_error(place_of(place, key), "is not a key here; the keys are" + valid);
    }
  }
};

}  // namespace

scenario parse_scenario(std::string_view text) try {
  std::string lower(text);  // a scenario holds no free text
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));

  scenario_file plan;
  reader{files::parse_bounded(lower, file_limits), ""}.read(plan);
  validate(plan);
  return plan;
} catch (const files::input_error& error) {
  throw scenario_error("", error.what());
}

scenario load_scenario(const std::filesystem::path& file) try {
  return parse_scenario(files::read_bounded(file, file_limits.mebibytes));
} catch (const std::runtime_error& error) {
  throw scenario_error(file.string(), error.what());
}

}  // namespace heddle::verify
