#include <nlohmann/json.hpp>

#include "report/rows.hpp"

namespace heddle::explore::runtime {

std::string format_perfetto(const std::vector<row>& rows) {
  nlohmann::json events = nlohmann::json::array();
  const auto add = [&](const char* phase, unsigned id, const std::string& name) -> nlohmann::json& {
    // Perfetto takes thread 0 for the idle task.
    return events.emplace_back(
        nlohmann::json{{"ph", phase}, {"pid", 1}, {"tid", id + 1}, {"name", name}});
  };
  for (const thread& each : all_threads()) {
    const std::string name = each.name[0] != '\0' ? std::string(" ") + each.name : "";
    add("M", each.id, "thread_name")["args"]["name"] = thread_label(each.id) + name;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const row& each = rows[i];
    nlohmann::json& slice = add(
        "X", each.thread, each.operation.empty() ? each.value : each.operation + " " + each.object);
    slice["ts"] = i + 1;
    slice["dur"] = 1;
    slice["args"] = {{"value", each.value},
                     {"order", each.order},
                     {"where", each.where},
                     {"remark", each.remark},
                     {"times", each.times}};
  }
  return nlohmann::json{{"traceEvents", events}}.dump(1, ' ', false,
                                                      nlohmann::json::error_handler_t::replace) +
         '\n';
}

}  // namespace heddle::explore::runtime
