#include "replay/replay_file.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include "report/summary.hpp"
#include "settings/environment.hpp"
#include "src/files/bounded_json.hpp"
#include "src/files/output.hpp"

namespace heddle::explore::runtime {
namespace {

using nlohmann::json;

constexpr std::string_view format_name = "heddle-replay";
constexpr unsigned format_version = 1;
constexpr std::size_t longest_message = 10'000;
// The keys allow for a scenario of 100,000 tasks.
constexpr files::json_limits limits{
    .mebibytes = 64, .depth = 64, .values = 4'000'000, .keys = 500'000, .keys_per_object = 100'000};

// Such as "T2 load acquire #1": the thread, the operation, an atomic's order, and a choice if any.
std::string step_text(const step& each) {
  std::string text = fmt::format("T{} {}", each.thread, name_of(each.kind));
  if (is_atomic(each.kind)) text += fmt::format(" {}", name_of(each.ordering));
  if (each.choice != 0) text += fmt::format(" #{}", each.choice);
  return text;
}

template <class Enum>
Enum named(std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(names, [&](std::string_view each) {
    return std::ranges::equal(each, name, {}, {}, [](unsigned char c) { return std::tolower(c); });
  });
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw std::runtime_error(fmt::format("'{:.40}' is not one of {}", name, fmt::join(names, ", ")));
}

// A file may hold millions, so this allocates nothing.
step parse_step(std::string_view text) {
  std::string_view rest = text;
  const auto next_word = [&] {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    return word;
  };
  const auto next_number = [&](char mark, std::uint16_t& value) {
    const std::string_view word = next_word();
    if (word.empty() || std::toupper(static_cast<unsigned char>(word[0])) != mark) return false;
    const auto [end, error] = std::from_chars(word.data() + 1, word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size();
  };
  if (step parsed; next_number('T', parsed.thread)) {
    parsed.kind = named<op>(next_word(), op_names);
    if (is_atomic(parsed.kind)) parsed.ordering = named<order>(next_word(), order_names);
    if (rest.empty() || (next_number('#', parsed.choice) && rest.empty())) return parsed;
  }
  throw std::runtime_error(fmt::format("'{:.40}' is not like 'T2 load acquire #1'", text));
}

// The settings that shape a run, for reading and for writing.
template <class Settings, class Visit>
void for_each_setting(Settings& how, std::int64_t& clock_tick, Visit visit) {
  visit("weak_memory", how.weak_memory);
  visit("early_timers", how.early_timers);
  visit("spurious", how.spurious);
  visit("races", how.races);
  visit("plain_steps", how.plain_steps);
  visit("max_steps", how.max_steps);
  visit("clock_tick_ns", clock_tick);
  visit("cpus", how.cpus);
  visit("suppressions", how.suppressions);
  visit("weaken", how.weaken);
}

// These are in a file only if they are not empty.
template <class Notes, class Visit>
void for_each_note(Notes& notes, Visit visit) {
  visit("known_failures", notes.failures);
  visit("watched_lines", notes.watched_lines);
}

replay_file parse_replay(std::string_view text, const settings& base, std::string& place) {
  replay_file file{base, {}};
  // A bad step stays in the document, so that a wrong format or version is reported first.
  const auto take_step = [&](const std::string& each) {
    try {
      file.recorded.steps.push_back(parse_step(each));
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  const json document = files::parse_bounded(text, limits, {"steps", take_step});
  if (!document.contains("format") || document["format"] != format_name) {
    throw std::runtime_error(
        fmt::format("it is not a replay file: its \"format\" is not \"{}\"", format_name));
  }
  const auto field = [&](const json& object, const char* key) -> const json& {
    place = fmt::format("at \"{}\": ", key);
    return object.at(key);
  };
  if (const json& version = field(document, "version"); version != format_version) {
    throw std::runtime_error(
        fmt::format("it has version {:.20}, and this explorer reads version {}", version.dump(),
                    format_version));
  }
  file.how.minimise = false;
  file.has_io_steps = document.contains("io_steps") && field(document, "io_steps").get<bool>();
  field(document, "name").get_to(file.how.name);
  const json& stored = field(document, "settings");
  std::int64_t clock_tick = 0;
  for_each_setting(file.how, clock_tick,
                   [&](const char* key, auto& value) { field(stored, key).get_to(value); });
  for_each_note(file.how.notes, [&](const char* key, auto& value) {
    if (stored.contains(key)) field(stored, key).get_to(value);
  });
  file.how.clock_tick = std::chrono::nanoseconds(clock_tick);
  place = "at \"settings\": ";
  validate(file.how);

  const auto failures = std::span(verdict_names).first(static_cast<std::size_t>(verdict::error));
  file.recorded.kind = named<verdict>(field(document, "verdict").get<std::string>(), failures);
  if (file.recorded.kind == verdict::passed) throw std::runtime_error("it records no failure");
  if (const auto& bad = field(document, "steps").get_ref<const json::array_t&>(); !bad.empty()) {
    place = fmt::format("at step {}: ", file.recorded.steps.size() + 1);
    parse_step(bad.front().get_ref<const std::string&>());
  }
  // Last, since a large one is slow to write out.
  file.how.scenario = document.contains("scenario") ? document["scenario"].dump() : "";
  return file;
}

std::string file_stem(const settings& how, verdict kind) {
  std::string stem =
      fmt::format("{:.80}-{}", how.name.empty() ? program_invocation_short_name : how.name.c_str(),
                  to_string(kind));
  std::ranges::replace_if(
      stem, [](unsigned char each) { return std::isalnum(each) == 0 && each != '_'; }, '-');
  return stem;
}

}  // namespace

replay_file load_replay(const std::string& path, const settings& base) {
  std::string place;
  const auto error_from = [&](std::string_view cause) {
    return std::runtime_error(fmt::format("cannot replay {}: {}{:.600}", path, place, cause));
  };
  try {
    return parse_replay(files::read_bounded(path, limits.mebibytes), base, place);
  } catch (const json::exception& error) {
    const std::string_view text = error.what();
    throw error_from(text.substr(text.find(' ') + 1));  // after the library's error code
  } catch (const std::exception& error) {
    throw error_from(error.what());
  }
}

std::string save_replay(const settings& how, const findings& failed) {
  json document{{"format", format_name},
                {"version", format_version},
                {"io_steps", true},
                {"name", how.name},
                {"verdict", to_string(failed.kind)},
                {"message", failed.message.substr(0, longest_message)},
                {"steps", json::array()}};
  std::int64_t clock_tick = how.clock_tick.count();
  for_each_setting(how, clock_tick,
                   [&](const char* key, const auto& value) { document["settings"][key] = value; });
  for_each_note(how.notes, [&](const char* key, const auto& value) {
    if (!value.empty()) document["settings"][key] = value;
  });
  if (!how.scenario.empty()) document["scenario"] = files::parse_bounded(how.scenario, limits);
  for (const step& each : failed.steps) document["steps"].push_back(step_text(each));
  const std::string text = document.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
  files::parse_bounded(text, limits);  // what could not be read back is not saved

  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  const auto path = std::filesystem::path(how.out) /
                    fmt::format("{}-{:08x}.json", file_stem(how, failed.kind), checksum.checksum());
  files::create_parent_folders(path);
  files::replace_file(path, text);
  return path;
}

void require_valid_scenario(const std::string& scenario) {
  try {
    if (scenario.empty()) return;
    // In an array, to be as deep as it will be in the file.
    if (files::parse_bounded("[" + scenario + "]", limits).size() != 1)
      throw std::runtime_error("it is not one value");
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("settings::scenario is not JSON: {}", error.what()));
  }
}

}  // namespace heddle::explore::runtime
