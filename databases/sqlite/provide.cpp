#include "databases/sqlite/provide.hpp"

#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

Error misfit(const Table& table, const std::string& cause) {
  return {Remedy::hold_link,
          fmt::format("the table {} here does not fit the parent's: {}", table.name, cause),
          "Make the table match, or drop it so that packmule creates it. Then run again."};
}

/// A table that the application made must store the parent's values as the parent does.
void check_fit(const TableSchema& schema, const TableDefinition& definition) {
  for (size_t i = 0; i < definition.column_ids.size(); ++i) {
    const Column& theirs = definition.table.columns[i];
    const ColumnSchema* ours = schema.find(theirs.name);
    if (ours == nullptr || ours->column.generated)
      throw misfit(definition.table, "it cannot store the column " + theirs.name);
    if (!same_name(ours->column.type, theirs.type) && ours->affinity != Affinity::none &&
        ours->affinity != affinity_of(theirs.type, false)) {
      throw misfit(definition.table, fmt::format("{} is {}, which would change values that are '{}' there",
                                                 theirs.name, ours->column.type, theirs.type));
    }
  }
}

Shape shape_for(const TableSchema& schema, const Table& theirs) {
  std::vector<std::string> key;
  for (size_t i = 0; i < theirs.key_width; ++i) key.push_back(theirs.columns[i].name);
  try {
    return {lay_out(schema, key), schema};
  } catch (const Error& error) {
    throw misfit(theirs, error.what());
  }
}

}  // namespace

Table provide_table(Connection& connection, Capture& capture, const TableDefinition& definition,
                    std::vector<std::string>& after_rows) {
  const Table& theirs = definition.table;
  const Blueprint& blueprint = definition.blueprint;
  if (blueprint.dialect != dialect) malformed("definition of a table: it is for another kind of database");
  if (capture.table_named(theirs.name)) throw misfit(theirs, "it is published here already");
  if (!connection.any("SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE",
                      theirs.name)) {
    for (const auto& statement : blueprint.before_rows) build(connection, statement);
    after_rows.insert(after_rows.end(), blueprint.after_rows.begin(), blueprint.after_rows.end());
  }
  const TableSchema schema = read_schema(connection, theirs.name);
  check_fit(schema, definition);
  const Shape shape = shape_for(schema, theirs);
  Table ours = shape.table;
  for (Column& column : ours.columns) {
    if (const auto index = theirs.find(column.name)) column.rule = theirs.columns[*index].rule;
  }
  ours.purges = theirs.purges;
  ours.key_blocks = theirs.key_blocks && shape.keyed_by_rowid();
  if (ours.key_blocks) add_autoincrement(connection, {schema});
  ours = capture.add(ours, true);
  connection.execute(fmt::format("{} SELECT {}, {} FROM {}", log_insert(ours.key_width),
                                 log_code(ours.id, Before::absent), shape.column_list(ours.key_width),
                                 shape.name()));
  return ours;
}

}  // namespace packmule::sqlite
