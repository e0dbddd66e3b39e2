#include "databases/sqlite/altering.hpp"

#include <fmt/core.h>

#include "databases/foreign_keys.hpp"
#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/outline.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {

void add_columns(Connection& connection, const TableDefinition& definition) {
  const Table& table = definition.table;
  const TableSchema schema = read_schema(connection, table.name);
  for (const size_t i : definition.blueprint.outline.declared_order()) {
    if (schema.find(table.columns[i].name) == nullptr)
      connection.execute(
          fmt::format("ALTER TABLE main.{} ADD COLUMN {}", quote(table.name), added_column(definition, i)));
  }
}

namespace {

void rebuild(Connection& connection, const Table& table, const std::vector<std::string>& columns,
             std::vector<ForeignKey> keys) {
  const TableSchema schema = read_schema(connection, table.name);
  const Shape shape(lay_out(schema, table.key_names()), schema);
  const auto is_doomed = [&](const std::string& sql) {
    return std::ranges::any_of(columns, [&](const auto& name) { return mentions(lex(sql), name); });
  };
  std::vector<ColumnIndex> kept;
  std::vector<std::string> stored;
  for (ColumnIndex i = 0; i < shape.table.width(); ++i) {
    if (is_doomed(shape.column(i))) continue;
    kept.push_back(i);
    if (!shape.table.columns[i].generated) stored.push_back(shape.table.columns[i].name);
  }
  std::erase_if(keys, [&](const ForeignKey& each) { return is_doomed(quote_all(each.columns)); });
  Blueprint blueprint = make_blueprint(shape, kept, keys);
  for (auto trigger = connection.query("SELECT sql FROM main.sqlite_master WHERE type = 'trigger' AND "
                                       "tbl_name = ? COLLATE NOCASE ORDER BY rowid",
                                       table.name);
       trigger.step();) {
    if (is_doomed(trigger.text(0)))
      throw Error(Remedy::hold_link,
                  fmt::format("{} loses {}, which a trigger of it names", table.name, join(columns, ", ")),
                  "Change or drop that trigger, and run again.");
    blueprint.after_rows.push_back({trigger.text(0)});
  }
  // A search index often knows a row by its rowid alone.
  const auto carried = quote_all(stored) + (schema.hidden_rowid.empty() ? "" : ", " + schema.hidden_rowid);
  const size_t count = stored.size() + (schema.hidden_rowid.empty() ? 0 : 1);
  connection.execute(fmt::format("CREATE TABLE scratch.packmule_kept ({})",
                                 list(count, ", ", [](size_t i) { return fmt::format("c{}", i); })));
  connection.execute(
      fmt::format("INSERT INTO scratch.packmule_kept SELECT {} FROM {}", carried, shape.name()));
  connection.execute("DROP TABLE " + shape.name());
  for (const BuildStep& step : blueprint.before_rows) connection.execute(step.sql);
  connection.execute(
      fmt::format("INSERT INTO {} ({}) SELECT * FROM scratch.packmule_kept", shape.name(), carried));
  connection.execute("DROP TABLE scratch.packmule_kept");
  for (const BuildStep& step : blueprint.after_rows) connection.execute(step.sql);
}

}  // namespace

void drop_columns(Connection& connection, const Table& table, const std::vector<std::string>& columns) {
  if (!columns.empty()) rebuild(connection, table, columns, read_foreign_keys(connection, table.name));
}

void drop_foreign_keys(Connection& connection, const TableDefinition& definition) {
  auto keys = read_foreign_keys(connection, definition.table.name);
  if (std::erase_if(keys, [&](const ForeignKey& key) { return !has_foreign_key(definition, key); }) > 0)
    rebuild(connection, definition.table, {}, keys);
}

}  // namespace packmule::sqlite
