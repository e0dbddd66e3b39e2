#include <sstream>

#include "agent/cli/command.hpp"
#include "agent/publishing.hpp"
#include "model/text.hpp"
#include "publications/definition_file.hpp"

namespace packmule::cli {
namespace {

constexpr size_t largest_definition = 4U << 20;
constexpr std::array flags_of_a_definition = {"table",   "all",          "exclude",   "where",
                                              "columns", "subscribe-by", "direction", "resolve",
                                              "keys",    "handover",     "no-deletes"};

[[noreturn]] void wrong_options(const std::string& cause) {
  throw Error(Remedy::command_line, cause, "See: packmule publish --help");
}

bool names_a_file(const Arguments& arguments) {
  const bool is_file = lower_case(arguments["NAME|FILE.toml"]).ends_with(".toml");
  for (const char* flag : flags_of_a_definition) {
    if (is_file && arguments.has(flag))
      wrong_options(fmt::format("--{} does not go with a file, which holds the whole definition", flag));
  }
  if (!is_file && arguments.has("table") == arguments.has("all"))
    wrong_options("give --table, or --all, or a file whose name ends in .toml");
  if (arguments.has("exclude") && !arguments.has("all")) wrong_options("--exclude goes with --all");
  return is_file;
}

ColumnRule rule_from(const std::string& typed) {
  constexpr std::string_view by_clock = "newest:";
  const size_t equals = typed.find('=');
  const auto column = equals == std::string::npos ? "" : typed.substr(0, equals);
  const auto name = equals == std::string::npos ? typed : typed.substr(equals + 1);
  if (name.starts_with(by_clock) && name != by_clock)
    return {column, {Resolve::newest, name.substr(by_clock.size())}};
  if (const auto rule = rule_named(name)) return {column, *rule};
  wrong_options("a rule must be parent, child, add, max, min or newest:COLUMN");
}

/// What the flags say of every table.
PublishedTable pattern_from(const Arguments& arguments) {
  const auto direction = direction_named(arguments.find("direction").value_or("both"));
  if (!direction) wrong_options("--direction must be both, down or up");
  PublishedTable pattern{
      .criteria = {arguments.find("where").value_or(""), arguments.find("subscribe-by").value_or("")},
      .terms = {*direction, arguments.has("handover"), !arguments.has("no-deletes"), arguments.has("keys")}};
  if (!same_name(arguments.find("keys").value_or("application"), "application"))
    wrong_options("--keys must be application, or be left out");
  for (const auto& typed : arguments.all("resolve")) pattern.rules.push_back(rule_from(typed));
  for (const auto& list : arguments.all("columns")) {
    std::istringstream names(list);
    for (std::string name; std::getline(names >> std::ws, name, ',');)
      pattern.columns.push_back(name.substr(0, name.find_last_not_of(' ') + 1));
  }
  if (arguments.has("columns") && pattern.columns.empty()) wrong_options("--columns names no column");
  return pattern;
}

std::vector<std::string> all_tables(const Invocation& call, Database& database,
                                    std::vector<std::string>& faults) {
  auto names = database.table_names();
  for (const auto& excluded : call.arguments.all("exclude")) {
    if (!database.describe(excluded))
      faults.push_back(fmt::format("--exclude names {}, but there is no such table", excluded));
    std::erase_if(names, [&](const std::string& name) { return same_name(name, excluded); });
  }
  std::erase_if(names, [&](const std::string& name) {
    const auto obstacle = database.describe(name).value().obstacle;
    if (!obstacle.empty()) call.console.print(fmt::format("Passed over {}: {}.", name, obstacle));
    return !obstacle.empty();
  });
  return names;
}

void describe(const Publication& publication, const std::vector<Finding>& findings, Console& console) {
  std::vector<std::vector<std::string>> lines;
  for (size_t i = 0; i < findings.size(); ++i) {
    const PublishedTable& table = publication.tables[i];
    std::vector<std::string> notes;
    if (!table.criteria.where.empty()) notes.push_back("where " + table.criteria.where);
    if (!table.criteria.subscribe_by.empty()) notes.push_back("split by " + table.criteria.subscribe_by);
    for (const Follows& follows : table.follows) notes.push_back("follows " + follows.table);
    if (!table.criteria.reads.empty()) notes.push_back("watches " + join(table.criteria.reads, ", "));
    if (!table.columns.empty()) notes.push_back("only " + join(table.columns, ", "));
    for (const auto& [column, rule] : table.rules)
      notes.push_back(fmt::format("resolve {}{}by {}", column, column.empty() ? "" : " ", show(rule)));
    if (table.terms.handover) notes.emplace_back("handover");
    if (!table.terms.deletes) notes.emplace_back("no deletes");
    if (findings[i].key_blocks) notes.emplace_back("new keys come from each site's own blocks");
    if (!findings[i].alteration.empty()) notes.push_back(findings[i].alteration);
    if (!findings[i].narrow_columns.empty())
      notes.push_back("widens " + join(findings[i].narrow_columns, ", "));
    lines.push_back({"  " + table.name, counted(findings[i].rows, "row"),
                     std::string(name_of(table.terms.direction)), join(notes, "; ")});
  }
  console.print_table(lines);
}

void describe(const std::vector<Movement>& movements, Console& console) {
  std::vector<std::vector<std::string>> lines;
  lines.reserve(movements.size());
  for (const auto& [child, table, gained, lost] : movements)
    lines.push_back(
        {"  " + child.text(), table, "gains " + counted(gained, "row"), "loses " + counted(lost, "row")});
  if (!lines.empty()) console.print("Its subscribers:");
  console.print_table(lines);
}

void publish(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  const bool from_file = names_a_file(arguments);
  PublishedTable pattern = pattern_from(arguments);
  Site site = call.open_site();
  const auto lock = site.lock_work();

  std::vector<std::string> faults;
  Publication publication{arguments["NAME|FILE.toml"]};
  if (const std::filesystem::path file = publication.name; from_file) {
    publication = parse_definition(file.stem(), read_named_file(file, largest_definition), faults);
  }
  for (const auto& name :
       arguments.has("all") ? all_tables(call, site.database(), faults) : arguments.all("table")) {
    pattern.name = name;
    publication.tables.push_back(pattern);
  }
  const auto findings = vet_publication(site, publication, faults, arguments.has("widen-keys"));
  const bool is_dry = arguments.has("dry-run");
  const auto movements = is_dry ? rehearse_publication(site, publication) : std::vector<Movement>();
  if (!is_dry) store_publication(site, publication);

  call.console.print(fmt::format("{} {}:", is_dry ? "Would publish" : "Published", publication.name));
  describe(publication, findings, call.console);
  describe(movements, call.console);
  call.console.print(
      is_dry ? "Nothing was changed. Publishing makes the database log each change to these tables."
             : fmt::format("Next: packmule -C {} invite NAME --subscribe {}{} --via FOLDER --ticket FILE",
                           call.folder.string(), publication.name, publication.is_split() ? "=VALUE" : ""));
}

}  // namespace

Command publish_command() {
  return {"publish",
          {"NAME|FILE.toml"},
          "Define which tables, rows and columns children may subscribe to",
          {{"table", "TABLE", "A table to publish", Option::repeated},
           {"all", "", "Every table that can be published"},
           {"exclude", "TABLE", "With --all, a table to leave out", Option::repeated},
           {"where", "SQL", "Only the rows that pass this"},
           {"columns", "A,B", "Only these columns", Option::repeated},
           {"subscribe-by", "COLUMN", "Each child gets the rows that have its value here"},
           {"direction", "D", "both (default), down or up"},
           {"resolve", "[COLUMN=]RULE", "parent (default), child, add, max, min or newest:COLUMN",
            Option::repeated},
           {"keys", "application", "The application makes keys unique itself: no key blocks"},
           {"handover", "", "A child may give a row to another subscriber"},
           {"no-deletes", "", "A child's deletes stay with it"},
           {"widen-keys", "", "Make generated keys, and the columns that refer to them, 64 bits wide"},
           {"dry-run", "", "Check and show, but change nothing"}},
          publish};
}

}  // namespace packmule::cli
