#include "databases/postgres/describe.hpp"

#include <fmt/core.h>

#include "databases/postgres/sequences.hpp"

namespace packmule::postgres {
namespace {

const std::string users_tables = fmt::format(R"(
    (SELECT c.*, n.nspname, {} AS name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
     WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^(pg_|information_schema$|packmule$)') AS t)",
                                             name_sql("c", "n"));

// With these, the server refuses to update a table that is in a publication, or has REPLICA IDENTITY FULL.
constexpr auto hazard = R"(coalesce(
    (SELECT format('its column %I is virtual, and must be STORED', attname) FROM pg_attribute WHERE attrelid = t.oid AND attgenerated = 'v' LIMIT 1),
    (SELECT format('the publication %I lists its columns, and must have all of them', pubname) FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
     WHERE prrelid = t.oid AND prattrs IS NOT NULL AND (pubupdate OR pubdelete) LIMIT 1),
    (SELECT format('it has a generated column, and needs: ALTER PUBLICATION %I SET (publish_generated_columns = stored)', pubname) FROM pg_publication p
     WHERE to_jsonb(p) ->> 'pubgencols' = 'n' AND (pubupdate OR pubdelete) AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = t.oid AND attgenerated = 's')
       AND EXISTS (SELECT FROM pg_get_publication_tables(pubname::text) WHERE coalesce(pg_partition_root(relid), relid) = t.oid) LIMIT 1),
    CASE WHEN t.relkind = 'p' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = t.oid AND indisprimary AND indimmediate)
         THEN 'it is partitioned, and needs a primary key for the sake of new partitions' END))";

std::string obstacle_in(const TableSchema& schema, const Table& table) {
  for (const ColumnSchema& column : schema.columns) {
    if (schema.find(column.name()) != &column)
      return fmt::format("two of its columns are named {}, but for letter case", column.name());
  }
  return table.key_width == 0 ? "it has no primary key, and no unique index on NOT NULL columns" : "";
}

}  // namespace

std::vector<std::string> list_tables(Connection& connection) {
  std::vector<std::string> names;
  for (const Cells& row : connection.query(fmt::format(
           "SELECT name FROM {} WHERE relkind NOT IN ('v', 'm') AND NOT relispartition ORDER BY name",
           users_tables)))
    names.push_back(row[0]);
  return names;
}

std::optional<FoundTable> find_table(Connection& connection, std::string_view typed) {
  static const auto query = fmt::format(R"(
      SELECT name, CASE
        WHEN relkind IN ('v', 'm') THEN 'it is a view'
        WHEN relkind = 'f' OR EXISTS (SELECT FROM pg_partition_tree(t.oid) JOIN pg_class p ON p.oid = relid WHERE p.relkind = 'f')
          THEN 'its rows are in a foreign table'
        WHEN relispartition THEN 'it is a partition; publish ' || pg_partition_root(t.oid)
        WHEN relpersistence <> 'p' OR EXISTS (SELECT FROM pg_partition_tree(t.oid) JOIN pg_class p ON p.oid = relid WHERE p.relpersistence <> 'p')
          THEN 'it is unlogged'
        WHEN strpos(nspname, '.') > 0 THEN 'the name of its schema has a dot'
        WHEN EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = t.oid AND deptype = 'e') THEN 'it belongs to an extension'
        WHEN NOT pg_has_role(relowner, 'USAGE') THEN format('it belongs to another role, and needs: ALTER TABLE %s OWNER TO %I', t.oid::regclass, current_user)
        WHEN row_security_active(t.oid) THEN format('row-level security hides rows of it, and needs: ALTER ROLE %I BYPASSRLS', current_user)
        ELSE 'the server would refuse to update it: ' || {} END
      FROM {} WHERE name = $1 OR lower(replace($1, '"', '')) IN (lower(name), lower(nspname || '.' || relname))
      ORDER BY name = $1 DESC, name = replace($1, '"', '') DESC, name = lower($1) DESC LIMIT 1)",
                                        hazard, users_tables);
  const Result row = connection.query_often(query.c_str(), {typed});
  return row.empty() ? std::nullopt : std::optional(FoundTable{row.first()[0], row.first()[1]});
}

std::vector<Error> find_hazards(Connection& connection) {
  static const auto query = fmt::format(
      "SELECT name, {} FROM {} JOIN pg_publication_rel ON prrelid = t.oid JOIN pg_publication ours ON "
      "ours.oid = prpubid WHERE ours.pubname = 'packmule'",
      hazard, users_tables);
  std::vector<Error> hazards;
  for (const Cells& row : connection.query_often(query.c_str())) {
    if (row.bytes(1))
      hazards.emplace_back(Remedy::person, fmt::format("the server refuses to update {}: {}", row[0], row[1]),
                           "Nothing is lost, and all else travels. Mend that now.");
  }
  return hazards;
}

std::optional<Description> describe_table(Connection& connection, Capture& capture, std::string_view typed) {
  const auto found = find_table(connection, typed);
  if (!found) return std::nullopt;
  Description description{.table = {.name = found->name}, .obstacle = found->obstacle};
  if (!description.obstacle.empty()) return description;
  const TableSchema schema = read_schema(connection, found->name).value_or(TableSchema{.name = found->name});
  const Table* captured = capture.table_named(found->name);
  description.table = captured != nullptr && captured->name == found->name
                          ? *captured
                          : lay_out(schema, choose_key(schema, read_exclusions(connection, schema.id)));
  description.obstacle = obstacle_in(schema, description.table);
  description.is_provided = capture.source_of(description.table.id) != Source::published;
  description.generates_keys = !description.table.counters().empty();
  description.key_obstacle = key_obstacle(connection, schema);
  for (const Widening& widening : widenings_for(connection, schema))
    description.narrow_columns.push_back(widening.subject);
  return description;
}

}  // namespace packmule::postgres
