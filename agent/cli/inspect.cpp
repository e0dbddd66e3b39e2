#include "agent/cli/command.hpp"
#include "agent/cli/conflict_text.hpp"
#include "agent/cli/json.hpp"
#include "agent/inspecting.hpp"
#include "messages/message.hpp"
#include "model/units.hpp"

namespace packmule::cli {
namespace {

constexpr std::array action_names = {"insert",  "update",          "delete", "removal",
                                     "settled", "settled_absence", "ask"};
constexpr std::array purpose_names = {"receipt", "probe", "refusal"};

Json header_of(const Envelope& envelope, size_t size) {
  return {{"format", message_format},
          {"size", size},
          {"link", fmt::format("{:016x}", envelope.link.value)},
          {"direction", envelope.way == Way::down ? "down" : "up"},
          {"channel", envelope.channel},
          {"number", envelope.number.value},
          {"opened", false}};
}

void add_contents(Json& facts, const Site& site, const Opened& opened) {
  const auto message = from_bytes<Message>(opened.plain);
  const bool is_ours = opened.envelope.way == opened.link.way;
  facts["opened"] = true;
  facts["from"] = (is_ours ? site.name() : opened.link.peer).text();
  facts["to"] = (is_ours ? opened.link.peer : site.name()).text();
  facts["date"] = show_time(Time(Duration(message.date / 1000)));
  facts["epoch"] = message.epoch.count;
  facts["kind"] = message.pieces.empty() ? purpose_names.at(static_cast<size_t>(message.purpose)) : "data";
  facts["confirms_batch"] = message.receipt.applied.number.value;
  if (!message.receipt.trouble.empty()) facts["trouble"] = message.receipt.trouble;
  for (const Piece& piece : message.pieces) {
    facts["pieces"].push_back({{"batch", piece.batch.id.number.value},
                               {"offset", piece.offset},
                               {"bytes", piece.bytes.size()},
                               {"of", piece.batch.size}});
  }
}

std::vector<std::string_view> names_of(const Table& table) {
  std::vector<std::string_view> names;
  for (const Column& column : table.columns) names.emplace_back(column.name);
  return names;
}

void print_json(Json facts, Site* site, const std::optional<Opened>& opened, Console& console) {
  if (opened) {
    facts["changes"] = Json::array();
    const auto define = [&](BatchNumber, const Table& table) { facts["defines"].push_back(table.name); };
    const auto change = [&](BatchNumber batch, const Table& table, Change each) {
      facts["changes"].push_back({{"batch", batch.value},
                                  {"table", table.name},
                                  {"action", action_names.at(static_cast<size_t>(each.action))},
                                  {"new", json_of(each.after, names_of(table))},
                                  {"old", json_of(each.before, names_of(table))}});
    };
    facts["all_changes_shown"] = read_changes(*site, *opened, {define, change});
  }
  console.print_verbatim(dump(facts) + "\n");
}

void print_text(const Json& facts, Site* site, const std::optional<Opened>& opened, Console& console) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [key, value] : facts.items()) {
    if (key != "opened") rows.push_back({key, value.is_string() ? value.get<std::string>() : dump(value)});
  }
  console.print_table(rows);
  if (!opened)
    return console.print(
        "This site does not hold its key, so the rest is sealed, and the header is unchecked.");
  const auto define = [&](BatchNumber, const Table& table) { console.print("define " + table.name); };
  const auto change = [&](BatchNumber, const Table& table, Change each) {
    const auto old = show_values(each.before, names_of(table), 0, each.before.size());
    console.print(fmt::format("{} {}: {}{}", action_names.at(static_cast<size_t>(each.action)), table.name,
                              show_values(each.after, names_of(table), 0, table.width()),
                              old.empty() ? "" : " (was " + old + ")"));
  };
  if (!read_changes(*site, *opened, {define, change}))
    console.print("More changes are in it, which cannot be read without other messages.");
}

void show(const Invocation& call, Bytes bytes) {
  if (is_incomplete(bytes))
    throw Error(Remedy::put_aside, "it is incomplete: still being copied, or cut short");
  ByteReader in(bytes);
  const Envelope envelope = read_envelope(in);
  Json facts = header_of(envelope, bytes.size());
  std::optional<Site> site;
  std::optional<Opened> opened;
  if (std::filesystem::exists(site_file_in(call.folder))) site.emplace(call.folder, call.world);
  if (const auto link = site ? Links::get(site->store().read(), envelope.link) : std::nullopt;
      link && holds_key(*link, envelope)) {
    opened = Opener().open(*link, envelope, bytes);
    add_contents(facts, *site, *opened);
  }
  Site* keeper = site ? &*site : nullptr;
  if (call.arguments.has("json")) return print_json(facts, keeper, opened, call.console);
  print_text(facts, keeper, opened, call.console);
}

void inspect(const Invocation& call) {
  const auto& file = call.arguments["FILE"];
  try {
    show(call, read_named_file(file, largest_message));
  } catch (const Error& error) {
    throw error.remedy() == Remedy::put_aside ? error.about(file) : error;
  }
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          {"FILE"},
          "Show a message's header and, if this site holds the key, its changes",
          {{"json", "", "As JSON"}},
          inspect};
}

}  // namespace packmule::cli
