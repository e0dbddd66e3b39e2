#include "agent/cli/command.hpp"
#include "agent/cli/conflict_text.hpp"
#include "agent/mending.hpp"
#include "model/text.hpp"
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
  if (conflict.kind == conflict_kind::maybe_applied)
    console.print("    It may already have been applied. Compare before you restore it.");
}

constexpr auto further_words = "restore|dismiss ID...";

void close(const Invocation& call) {
  const auto words = call.arguments.all(further_words);
  const bool restores = words[0] == "restore";
  if ((!restores && words[0] != "dismiss") || words.size() < 2 || call.arguments.has("json")) {
    throw Error(Remedy::command_line, "write: conflicts restore ID..., or: conflicts dismiss ID...",
                "See: packmule conflicts --help");
  }
  std::vector<int64_t> ids;
  for (size_t i = 1; i < words.size(); ++i)
    ids.push_back(whole_number("an ID", words[i], 1, std::numeric_limits<int64_t>::max()));
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  Site site = call.open_site();
  close_conflicts(site, ids, restores ? Verdict::restore : Verdict::dismiss);
  call.console.print(fmt::format("{} {}.{}", restores ? "Restored" : "Dismissed",
                                 counted(ids.size(), "conflict"),
                                 restores ? " The next pass sends the changes." : ""));
}

void conflicts(const Invocation& call) {
  if (call.arguments.has(further_words)) return close(call);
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
          "Show what lost, with old, lost and kept values; apply it after all; or forget it",
          {{"json", "", "As JSON, with every value whole"}},
          conflicts,
          further_words};
}

}  // namespace packmule::cli
