#include "databases/sqlite/describe.hpp"

#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/triggers.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

constexpr std::string_view users_tables = R"(
    schema = 'main' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
    AND name NOT IN ('packmule_site', 'packmule_log', 'packmule_tokens', 'packmule_conflicts'))";

std::string obstacle_of_kind(const std::string& kind) {
  if (kind == "view") return "it is a view";
  if (kind == "virtual") return "it is a virtual table, which each site keeps for itself";
  return kind == "shadow" ? "it is part of a virtual table" : "";
}

std::string obstacle_in(Connection& connection, const Table& table, const TableSchema& schema) {
  if (table.key_width == 0) return "it has no primary key, and no unique index on NOT NULL columns";
  if (table.width() > widest_table) return fmt::format("it has more than {} columns", widest_table);
  const Shape shape(table, schema);
  try {
    if (!table.id) rehearse_triggers(shape);
  } catch (const Error& error) {
    return fmt::format("it needs what only the application has ({})", error.what());
  }
  return has_null_key(connection, shape) ? "it has rows with NULL in their key" : "";
}

}  // namespace

std::vector<std::string> list_tables(Connection& connection) {
  std::vector<std::string> names;
  auto table = connection.query(fmt::format(
      "SELECT name FROM pragma_table_list WHERE type <> 'view' AND {} ORDER BY name", users_tables));
  while (table.step()) names.push_back(table.text(0));
  return names;
}

std::optional<Description> describe_table(Connection& connection, Capture& capture, std::string_view name) {
  auto entry = connection.query(
      fmt::format("SELECT name, type FROM pragma_table_list(?) WHERE {}", users_tables), name);
  if (!entry.step()) return std::nullopt;
  Description description{.table = {.name = entry.text(0)}, .obstacle = obstacle_of_kind(entry.text(1))};
  if (!description.obstacle.empty()) return description;

  const TableSchema schema = read_schema(connection, description.table.name);
  const auto captured = capture.table_named(name);
  description.table = captured ? *captured : lay_out(schema, choose_key(schema));
  description.obstacle = obstacle_in(connection, description.table, schema);
  description.is_provided = capture.source_of(description.table.id) != Source::published;
  description.generates_keys =
      description.obstacle.empty() && Shape(description.table, schema).keyed_by_rowid();
  if (description.generates_keys && !has_autoincrement(schema))
    description.alteration = "AUTOINCREMENT is added to its key";
  return description;
}

}  // namespace packmule::sqlite
