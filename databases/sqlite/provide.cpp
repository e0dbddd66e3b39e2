#include "databases/sqlite/provide.hpp"

#include "databases/sqlite/altering.hpp"
#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/outline.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

/// A table that the application made must store the parent's values as the parent does.
void check_fit(const TableSchema& schema, const TableDefinition& definition) {
  for (size_t i = 0; i < definition.table.stored_width(); ++i) {
    const Column& theirs = definition.table.columns[i];
    const ColumnSchema* ours = schema.find(theirs.name);
    if (ours == nullptr && i >= definition.table.key_width) continue;
    if (ours == nullptr || ours->column.generated)
      throw unlike_parents(definition.table, "it cannot store the column " + theirs.name);
    if (definition.table.dialect == Dialect::sqlite && !same_name(ours->column.type, theirs.type) &&
        ours->affinity != Affinity::none && ours->affinity != affinity_of(theirs.type, false)) {
      throw unlike_parents(definition.table,
                           fmt::format("{} is {}, which would change values that are '{}' there", theirs.name,
                                       ours->column.type, theirs.type));
    }
  }
}

Shape shape_for(const TableSchema& schema, const Table& theirs) {
  try {
    return {lay_out(schema, theirs.key_names()), schema};
  } catch (const Error& error) {
    throw unlike_parents(theirs, error.what());
  }
}

}  // namespace

Table provide_table(Connection& connection, Capture& capture, const TableDefinition& definition,
                    const std::optional<Provided>& earlier, const Provision& provision,
                    std::vector<BuildStep>& after_rows) {
  const Table& theirs = definition.table;
  if (!earlier && capture.table_named(theirs.name))
    throw unlike_parents(theirs, "it is published here already");
  const bool is_new = !connection.any(
      "SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE", theirs.name);
  if (earlier && capture.source_of(earlier->table) == Source::created) {
    capture.lift(earlier->table);
    drop_columns(connection, capture.find(earlier->table)->table, earlier->dropped);
    for (const auto& [from, to] : earlier->renamed) {
      connection.execute(fmt::format("ALTER TABLE main.{} RENAME COLUMN {} TO {}", quote(theirs.name),
                                     quote(from), quote(to)));
      capture.rename_column(earlier->table, from, to);
    }
    add_columns(connection, definition);
    drop_foreign_keys(connection, definition);
  }
  if (is_new) {
    const Blueprint blueprint =
        theirs.dialect == Dialect::sqlite ? definition.blueprint : blueprint_from_outline(definition);
    for (const BuildStep& step : blueprint.before_rows) build(connection, step.sql);
    after_rows.insert(after_rows.end(), blueprint.after_rows.begin(), blueprint.after_rows.end());
  }
  const TableSchema schema = read_schema(connection, theirs.name);
  check_fit(schema, definition);
  const Shape shape = shape_for(schema, theirs);
  Table ours = shape.table;
  for (Column& column : ours.columns) {
    const auto index = theirs.find(column.name);
    if (!index) continue;
    column.rule = theirs.columns[*index].rule;
    column.kind = theirs.columns[*index].kind;
  }
  ours.purges = theirs.purges;
  ours.key_blocks = theirs.key_blocks && theirs.counted_key() && shape.keyed_by_rowid();
  if (ours.key_blocks) add_autoincrement(connection, {schema});
  ours = earlier ? capture.reshape(earlier->table, ours)
                 : capture.add(ours, is_new ? Source::created : Source::provided);
  if (provision.adopts || (earlier && !earlier->was_withdrawn)) return ours;
  connection.execute(fmt::format("{} SELECT {}, {} FROM {}", log_insert(ours.key_width),
                                 log_code(ours.id, Before::absent), shape.column_list(ours.key_width),
                                 shape.name()));
  return ours;
}

}  // namespace packmule::sqlite
