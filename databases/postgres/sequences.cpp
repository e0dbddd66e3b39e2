#include "databases/postgres/sequences.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/sql.hpp"

namespace packmule::postgres {
namespace {

constexpr auto narrow_query = R"(
    WITH RECURSIVE fed (relation, number) AS (
      SELECT $1::oid, $2::int2
      UNION SELECT adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND d.oid = objid
            WHERE refclassid = 'pg_class'::regclass AND refobjid = $3::regclass
      UNION SELECT conrelid, conkey[array_position(confkey, number)] FROM fed
            JOIN pg_constraint ON contype = 'f' AND confrelid = relation AND number = ANY (confkey))
    SELECT format('%s.%I', relation::regclass, attname), format('ALTER TABLE %s ALTER COLUMN %I TYPE bigint', relation::regclass, attname)
    FROM fed JOIN pg_attribute ON attrelid = relation AND attnum = number JOIN pg_type t ON t.oid = atttypid
    WHERE attinhcount = 0 AND t.typoutput IN ('int2out'::regproc, 'int4out'::regproc)
    UNION ALL SELECT seqrelid::regclass::text, format('ALTER SEQUENCE %s AS bigint', seqrelid::regclass)
    FROM pg_sequence WHERE seqrelid = $3::regclass AND seqtypid <> 'int8'::regtype)";

constexpr auto obstacle_query = R"(
    SELECT CASE WHEN seqincrement < 0 THEN 'counts down' WHEN seqcycle THEN 'cycles'
                WHEN seqmax NOT IN (32767, 2147483647) AND seqmax < 2 ^ 62 THEN 'has a MAXVALUE'
                WHEN NOT has_sequence_privilege(seqrelid, 'UPDATE') OR NOT has_sequence_privilege(seqrelid, 'SELECT')
                THEN format('needs: GRANT SELECT, UPDATE ON SEQUENCE %s TO %I', seqrelid::regclass, current_user) END
    FROM pg_sequence WHERE seqrelid = $1::regclass)";

}  // namespace

std::vector<Widening> widenings_for(Connection& connection, const TableSchema& schema) {
  std::vector<Widening> widenings;
  for (const ColumnSchema& column : schema.columns) {
    if (!column.column.counted) continue;
    for (const Cells& row : connection.query(narrow_query, {schema.id, column.number, column.sequence})) {
      if (!std::ranges::contains(widenings, row[0], &Widening::subject))
        widenings.push_back({row[0], row[1]});
    }
  }
  return widenings;
}

void widen(Connection& connection, const Widening& widening) {
  try {
    connection.query(widening.sql);
  } catch (const Refusal& refusal) {
    throw Error(Remedy::person, fmt::format("cannot widen {}: {}", widening.subject, refusal.what()),
                fmt::format("{}\nNothing was changed. Make it bigint yourself, and publish again. A view "
                            "that uses it must be dropped meanwhile.",
                            refusal.advice()));
  }
}

std::string key_obstacle(Connection& connection, const TableSchema& schema) {
  for (const ColumnSchema& column : schema.columns) {
    if (!column.column.counted) continue;
    const auto obstacle = connection.query(obstacle_query, {column.sequence}).first()[0];
    if (!obstacle.empty())
      return fmt::format("it can have no key blocks, since the sequence {} {}", column.sequence, obstacle);
  }
  return {};
}

int64_t read_counter(Connection& connection, const ColumnSchema& column) {
  if (column.sequence.empty()) return 0;
  return connection.query("SELECT greatest(last_value - (NOT is_called)::int, 0) FROM " + column.sequence)
      .first()
      .integer(0);
}

int64_t highest_key(Connection& connection, const TableSchema& schema, const ColumnSchema& column) {
  const int64_t counter = read_counter(connection, column);
  if (column.column.kind != Kind::integer) return counter;
  return std::max(counter, connection
                               .query(fmt::format("SELECT max({}) FROM {}", quote(column.name()),
                                                  QualifiedName(schema.name).sql()))
                               .first()
                               .integer(0));
}

void raise_counter(Connection& connection, const ColumnSchema& column, int64_t counter) {
  if (column.sequence.empty()) return;
  connection.query(
      fmt::format("SELECT setval($1::regclass, $2) FROM {} WHERE last_value - (NOT is_called)::int < $2",
                  column.sequence),
      {column.sequence, counter});
}

}  // namespace packmule::postgres
