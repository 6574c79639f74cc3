// How the tools read JSON: time and memory are bounded by stated limits, whatever the file holds.
// Compile it optimised where files may be large.
#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace heddle::files {

// Says what is wrong and where, as in "options.max: is given twice". The caller names the file.
struct input_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A value costs up to 100 bytes, and a key about as much again.
struct json_limits {
  std::size_t mebibytes;
  std::size_t depth;
  std::size_t values;                 // in the whole file, lists and objects included
  std::size_t keys;                   // in the whole file
  std::size_t keys_per_object;        // since a key takes longer to file among many
  bool hand_written = false;          // comments are skipped, and a repeated key is refused
  std::size_t stretch_mebibytes = 1;  // of a string, or of what lies between two
};

// Takes the leading strings of one list in the top object, which are then left out of the document.
// A long list is read twice as fast this way.
struct streamed_list {
  std::string_view key;
  std::function<bool(const std::string&)> take;  // false leaves this one and the rest in the list
};

// The place of an object's member, for a message. A key may be anything, and is to be printed.
inline std::string place_of(const std::string& parent, std::string_view key) {
  std::string shown(key.substr(0, 40));
  std::ranges::replace_if(shown, [](char each) { return each < ' ' || each > '~'; }, '?');
  return parent.empty() ? shown : parent + '.' + shown;
}

namespace detail {

inline void require_size(std::size_t bytes, std::size_t mebibytes) {
  if (bytes <= mebibytes << 20) return;
  throw input_error(fmt::format("it is too large: the limit is {} MiB", mebibytes));
}

[[noreturn]] inline void refuse_line(std::string_view text, std::size_t at,
                                     std::string_view problem) {
  const auto line = std::count(text.begin(), text.begin() + at, '\n') + 1;
  throw input_error(fmt::format("line {}: {}", line, problem));
}

// The parser keeps all that it has read since the last string, and on a fault copies it many times
// over, at eight bytes for a line break.
inline void require_short_stretches(std::string_view text, std::size_t mebibytes) {
  const std::size_t longest = mebibytes << 20;
  for (std::size_t start = 0; text.size() - start > longest;) {
    std::size_t quote = start + longest;
    while (quote > start && (text[quote] != '"' || text[quote - 1] == '\\')) --quote;
    if (quote == start) {
      refuse_line(
          text, start,
          fmt::format("a string, or the gap between two, is over the limit of {} MiB", mebibytes));
    }
    start = quote;
  }
}

// The library's own builder has no limits, and with a callback takes quadratic time.
class bounded_builder {
  using json = nlohmann::json;

 public:
  bounded_builder(json& document, const json_limits& limits, const streamed_list& streamed)
      : next_(&document), limits_(limits), streamed_(streamed) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(json::number_integer_t value) { return add(value); }
  bool number_unsigned(json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) {
    return is_streaming() && streamed_.take(value) ? count() : add(value);
  }
  bool binary(json::binary_t& /*value*/) { return false; }  // Text has none.
  bool start_object(std::size_t /*size*/) { return enter(json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return enter(json::value_t::array); }
  bool end_object() { return end_array(); }

  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool key(std::string& name) {
    auto& members = open_.back().container->get_ref<json::object_t&>();
    const auto [member, is_new] = members.try_emplace(name);
    open_.back().key = &member->first;
    next_ = &member->second;
    const bool is_streamed = streamed_.take && open_.size() == 1 && name == streamed_.key;
    if (!is_new && (limits_.hand_written || is_streamed)) refuse(open_.size(), "is given twice");
    if (++keys_ > limits_.keys) refuse(0, fmt::format("it has more than {} keys", limits_.keys));
    if (members.size() > limits_.keys_per_object) {
      refuse(open_.size() - 1, fmt::format("has more than {} keys", limits_.keys_per_object));
    }
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const json::exception& error) const {
    std::string_view cause = error.what();
    cause = cause.substr(cause.find("] ") + 2, 200);  // after the library's error code
    if (!cause.starts_with("parse error")) refuse(open_.size(), std::string(cause));
    // What was last read may be any bytes, and the line and column say where it is.
    refuse(0, fmt::format("it is cut short or is not JSON: {}",
                          cause.substr(0, cause.find("; last read"))));
  }

 private:
  struct level {
    json* container;
    const std::string* key = nullptr;
  };

  [[noreturn]] void refuse(std::size_t depth, const std::string& problem) const {
    std::string place;
    for (std::size_t index = 0; index < depth && place.size() < 100; ++index) {
      const auto& [container, key] = open_[index];
      // A list's last element is the open one, or else the fault lies in the element to come.
      const std::size_t element = container->size() - (index + 1 < open_.size() ? 1 : 0);
      place = key != nullptr ? place_of(place, *key) : fmt::format("{}[{}]", place, element);
    }
    throw input_error(place.empty() ? problem : place + ": " + problem);
  }

  bool is_streaming() const {
    return streamed_.take && open_.size() == 2 && open_[0].key != nullptr &&
           *open_[0].key == streamed_.key && open_[1].container->is_array() &&
           open_[1].container->empty();
  }

  bool count() {
    if (++values_ <= limits_.values) return true;
    refuse(0, fmt::format("it has more than {} values", limits_.values));
  }

  template <class Value>
  bool add(const Value& value) {
    count();
    if (!open_.empty() && open_.back().container->is_array()) {
      next_ = &open_.back().container->get_ref<json::array_t&>().emplace_back(value);
    } else {
      *next_ = json(value);
    }
    return true;
  }

  bool enter(json::value_t type) {
    if (open_.size() == limits_.depth) {
      refuse(open_.size(), fmt::format("is nested more than {} deep", limits_.depth));
    }
    add(type);
    open_.push_back({next_});
    return true;
  }

  json* next_;  // where a member's value goes, or the value that was added last
  json_limits limits_;
  const streamed_list& streamed_;
  std::vector<level> open_;
  std::size_t values_ = 0;
  std::size_t keys_ = 0;
};

}  // namespace detail

// The file's bytes. It stops at the limit, so an endless file is refused too.
inline std::string read_bounded(const std::string& path, std::size_t mebibytes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  if (struct stat status{}; stat(path.c_str(), &status) == 0) {
    text.reserve(std::min(static_cast<std::size_t>(status.st_size), mebibytes << 20));
  }
  for (char block[16'384]; file.read(block, sizeof block) || file.gcount() > 0;) {
    detail::require_size(text.size() + static_cast<std::size_t>(file.gcount()), mebibytes);
    text.append(block, static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof()) throw input_error(std::strerror(errno));
  return text;
}

// Takes UTF-8, with or without a byte-order mark.
inline nlohmann::json parse_bounded(std::string_view text, const json_limits& limits,
                                    const streamed_list& streamed = {}) {
  detail::require_size(text.size(), limits.mebibytes);
  // The parser would take it for the end, and ignore the rest.
  if (const std::size_t null = text.find('\0'); null != std::string_view::npos) {
    detail::refuse_line(text, null, "has a null byte; save the file as UTF-8");
  }
  detail::require_short_stretches(text, limits.stretch_mebibytes);
  nlohmann::json document;
  detail::bounded_builder builder(document, limits, streamed);
  nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/limits.hand_written);
  return document;
}

}  // namespace heddle::files
