#include "agent/cli/command.hpp"
#include "agent/cli/conflict_text.hpp"
#include "model/units.hpp"

namespace packmule::cli {
namespace {

/// Beside an update, only the columns that lost are of interest.
std::string show_side(const Conflict& conflict, Row row) {
  if (!exists(row)) return "no row";
  std::vector<Value> shown(row.begin(), row.end());
  for (size_t i = 0; i < shown.size(); ++i) {
    if (!conflict.loser()[i].present()) shown[i] = {};
  }
  const bool has_other_key = !same(row.first(conflict.key_width), conflict.loser().first(conflict.key_width));
  return show_values(shown, conflict.columns,
                     has_other_key || shown.size() == conflict.key_width ? 0 : conflict.key_width,
                     shown.size());
}

void print(const Conflict& conflict, Console& console) {
  console.print(fmt::format("{}  {}  {}  {}  {} ({})", conflict.id, show_time(conflict.time), conflict.link,
                            conflict.kind, conflict.table,
                            show_values(conflict.loser(), conflict.columns, 0, conflict.key_width)));
  if (exists(conflict.old)) console.print("    old:  " + show_side(conflict, conflict.old));
  console.print("    lost: " + (exists(conflict.lost) ? show_side(conflict, conflict.lost) : "a delete"));
  console.print("    kept: " + show_side(conflict, conflict.kept));
}

void conflicts(const Invocation& call) {
  Site site = call.open_site();
  if (call.arguments.has("json")) {
    write_conflicts_as_json(site.database(),
                            [&](std::string_view text) { call.console.print_verbatim(text); });
    return;
  }
  site.database().read_conflicts([&](const Conflict& conflict) { print(conflict, call.console); });
  if (site.database().count_conflicts().empty()) call.console.print("No conflicts.");
}

}  // namespace

Command conflicts_command() {
  return {"conflicts",
          {},
          "Show the changes that lost, with old, lost and kept values",
          {{"json", "", "As JSON, with every value whole"}},
          conflicts};
}

}  // namespace packmule::cli
