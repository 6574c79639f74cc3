#include "model/audit.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>

#include <fmt/core.h>

#include "engine/run.hpp"
#include "report/symbols.hpp"

namespace heddle::explore::runtime {
namespace {

std::set<atomic_site> sites_seen;

order weaker_of(order written, order limit) {
  const bool acquiring = acquires(written) && acquires(limit);
  const bool releasing = releases(written) && releases(limit);
  if (acquiring) return releasing ? order::acq_rel : order::acquire;
  return releasing ? order::release : order::relaxed;
}

}  // namespace

weakening::weakening(std::string_view text) : place(text) {
  const std::size_t colon = text.rfind(':');
  const std::size_t equals = text.find('=', colon);
  place = text.substr(0, equals);
  bool valid = colon != std::string::npos && colon != 0 && colon + 1 < place.size() &&
               place.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  if (valid && equals != std::string::npos) {
    const auto* found = std::ranges::find(order_names, text.substr(equals + 1));
    to = static_cast<order>(found - order_names.begin());
    valid = to < order::seq_cst;
  }
  if (!valid) {
    throw std::invalid_argument(
        fmt::format("cannot weaken '{}': give FILE:LINE, or FILE:LINE=ORDER "
                    "with relaxed, acquire, release or acq_rel",
                    text));
  }
}

bool weakening::covers(std::string_view site) const {
  return site == place || site.ends_with("/" + place);
}

order audited_order(op kind, order written, const void* pc) {
  if (written == order::relaxed) return written;
  const outside_run outside;
  // Unwinding is slow, and needed only where the standard library's function was not inlined.
  const source_frame* frame = user_frame(call_before(pc));
  if (frame == nullptr) frame = user_frame(capture_stack());
  if (frame == nullptr) return written;

  static std::map<std::tuple<const source_frame*, op, order>, order> known;
  const auto [entry, is_new] = known.try_emplace({frame, kind, written}, written);
  if (is_new) {
    const std::string where = fmt::format("{}:{}", frame->file, frame->line);
    sites_seen.insert({where, std::string(name_of(kind)), std::string(name_of(written))});
    if (!worker.how->weaken.empty()) {
      const weakening weakened(worker.how->weaken);
      if (weakened.covers(where)) entry->second = weaker_of(written, weakened.to);
    }
  }
  return entry->second;
}

const std::set<atomic_site>& audited_sites() { return sites_seen; }

}  // namespace heddle::explore::runtime
