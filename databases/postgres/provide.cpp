#include "databases/postgres/provide.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "databases/foreign_keys.hpp"
#include "databases/postgres/describe.hpp"
#include "databases/postgres/outline.hpp"
#include "databases/postgres/reader.hpp"
#include "databases/postgres/sequences.hpp"
#include "databases/sql.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

constexpr size_t longest_name = 63;

/// How the statements of a blueprint start, even where the parent may run code.
constexpr std::array commands = {"CREATE TABLE ",   "CREATE INDEX ",     "CREATE UNIQUE INDEX ",
                                 "CREATE TYPE ",    "CREATE DOMAIN ",    "CREATE SEQUENCE ",
                                 "CREATE SCHEMA ",  "CREATE COLLATION ", "CREATE EXTENSION ",
                                 "ALTER SEQUENCE ", "ALTER TABLE "};

}  // namespace

void Provider::build(const std::string& table, const BuildStep& step) {
  if (!step.unless_type.empty() &&
      connection_.any("SELECT WHERE to_regtype($1) IS NOT NULL", {step.unless_type}))
    return;
  if (std::ranges::none_of(commands, [&](const char* command) { return step.sql.starts_with(command); }))
    malformed("definition of a table: it would do more than create one");
  if (!allows_sql_) vetter_.vet(table, step.sql);
  connection_.query(step.sql);
  if (step.sql.starts_with("CREATE EXTENSION ")) connection_.pin();
}

void Provider::create(const TableDefinition& definition) {
  const Table& theirs = definition.table;
  const QualifiedName name(theirs.name);
  const auto is_long = [](const std::string& text) { return text.size() > longest_name; };
  if (is_long(name.schema) || is_long(name.table) ||
      std::ranges::any_of(theirs.columns, is_long, &Column::name))
    throw Error(Remedy::hold_link,
                fmt::format("{} has a name of more than {} bytes", theirs.name, longest_name),
                "PostgreSQL would cut it. Rename it at the parent.");
  for (const Cells& grant : connection_.query(
           "SELECT format('GRANT CREATE ON SCHEMA %I TO %I;', nspname, current_user) FROM pg_namespace "
           "WHERE nspname = $1 AND NOT has_schema_privilege(oid, 'CREATE')",
           {name.schema}))
    throw Error(Remedy::hold_link, fmt::format("the table {} cannot be created", theirs.name),
                "Have the schema's owner run this, and run again: " + grant[0]);
  const Blueprint blueprint =
      theirs.dialect == Dialect::postgres ? definition.blueprint : blueprint_from_outline(definition);
  for (const BuildStep& step : blueprint.before_rows) build(theirs.name, step);
  for (const BuildStep& step : blueprint.after_rows) after_rows_.emplace_back(theirs.name, step);
}

Table Provider::fit(const TableDefinition& definition, const TableSchema& schema) {
  const Table& theirs = definition.table;
  std::vector<std::string> key;
  for (size_t i = 0; i < theirs.stored_width(); ++i) {
    const ColumnSchema* column = schema.find(theirs.columns[i].name);
    if (column == nullptr && i >= theirs.key_width) continue;
    if (column == nullptr || column->column.generated)
      throw unlike_parents(theirs, "it cannot store the column " + theirs.columns[i].name);
    if (i < theirs.key_width) key.push_back(column->name());
  }
  auto indexes = read_exclusions(connection_, schema.id);
  std::erase_if(indexes,
                [&](const Exclusion& index) { return !std::ranges::is_permutation(index.columns, key); });
  if (choose_key(schema, indexes).empty())
    throw unlike_parents(theirs,
                         "it has no primary key, or unique index on NOT NULL columns, on " + join(key, ", "));
  Table ours = lay_out(schema, key);
  for (Column& column : ours.columns) {
    if (const auto index = theirs.find(column.name)) column.rule = theirs.columns[*index].rule;
  }
  ours.purges = theirs.purges;
  ours.key_blocks = theirs.key_blocks && !ours.counters().empty();
  if (!ours.key_blocks) return ours;
  if (const auto obstacle = key_obstacle(connection_, schema); !obstacle.empty())
    throw unlike_parents(theirs, obstacle);
  std::vector<std::string> statements;
  for (const Widening& widening : widenings_for(connection_, schema))
    statements.push_back(widening.sql + ";");
  if (!statements.empty())
    throw unlike_parents(theirs,
                         "its keys are too narrow for key blocks, and need: " + join(statements, " "));
  return ours;
}

void Provider::alter(const TableDefinition& definition, const Provided& earlier) {
  const Shape shape = *capture_.find(earlier.table);
  const Table& theirs = definition.table;
  for (const auto& name : earlier.dropped) {
    if (const ColumnSchema* column = shape.schema.find(name))
      connection_.query(fmt::format("ALTER TABLE {} DROP COLUMN {}", shape.name(), quote(column->name())));
  }
  for (const auto& [from, to] : earlier.renamed) {
    connection_.query(
        fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", shape.name(), quote(from), quote(to)));
    capture_.rename_column(earlier.table, from, to);
  }
  const TableSchema left = read_schema(connection_, shape.table.name).value();
  auto needs =
      theirs.dialect == Dialect::postgres ? definition.blueprint.before_rows : std::vector<BuildStep>();
  needs.erase(std::ranges::find_if(
                  needs, [](const BuildStep& step) { return step.sql.starts_with("CREATE TABLE "); }),
              needs.end());
  for (const BuildStep& step : needs) build(shape.table.name, step);
  for (const size_t i : definition.blueprint.outline.declared_order()) {
    if (left.find(theirs.columns[i].name) == nullptr)
      build(shape.table.name,
            {fmt::format("ALTER TABLE {} ADD COLUMN {}", shape.name(), added_column(definition, i))});
  }
  for (const Reference& reference : read_references(connection_, left.id)) {
    const Table* target = capture_.table_named(reference.key.target);
    if (reference.is_outgoing && target != nullptr && capture_.source_of(target->id) != Source::published &&
        !has_foreign_key(definition, reference.key))
      connection_.query(
          fmt::format("ALTER TABLE {} DROP CONSTRAINT {}", shape.name(), quote(reference.name)));
  }
}

Table Provider::provide(const TableDefinition& definition, const std::optional<Provided>& earlier,
                        const Provision& provision) {
  const Table& theirs = definition.table;
  allows_sql_ = provision.allows_sql;
  if (!earlier && capture_.table_named(theirs.name) != nullptr)
    throw unlike_parents(theirs, "it is published here already");
  auto found = find_table(connection_, theirs.name);
  const bool is_new = !found;
  if (is_new) {
    create(definition);
    found = find_table(connection_, theirs.name);
  }
  if (!found) malformed("definition of a table: it does not create it");
  if (!found->obstacle.empty()) throw unlike_parents(theirs, found->obstacle);
  if (earlier && capture_.source_of(earlier->table) == Source::created) alter(definition, *earlier);
  Table ours = fit(definition, read_schema(connection_, found->name).value());
  ours = earlier ? capture_.reshape(earlier->table, ours)
                 : capture_.add(ours, is_new ? Source::created : Source::provided);
  if (earlier && !earlier->was_withdrawn) return ours;
  if (is_new) {
    created_.push_back(ours.id);
    return ours;
  }
  if (!earlier) capture_.start(ours.id);
  if (provision.adopts) return ours;
  read_whole_table(connection_, *capture_.find(ours.id), [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) notes_.add({&ours, Before::absent, rows[i]});
  });
  return ours;
}

void Provider::finish() {
  for (const auto& waiting : std::exchange(after_rows_, {})) {
    const std::string& table = waiting.first;
    const BuildStep& step = waiting.second;
    if (!step.sql.starts_with("ALTER TABLE ")) {
      build(table, step);
    } else if (connection_.attempt_anything([&] { build(table, step); })) {
      // The parent has orphans, or the two tables here do not go together. The parent enforces the key in any
      // case.
      connection_.attempt_anything([&] { build(table, {step.sql + " NOT VALID"}); });
    }
  }
  for (const TableId table : std::exchange(created_, {})) capture_.start(table);
}

}  // namespace packmule::postgres
