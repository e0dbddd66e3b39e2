#include "databases/postgres/spare_indexes.hpp"

#include <fmt/core.h>
#include <utility>

namespace packmule::postgres {
namespace {

constexpr size_t many_inserts = 60'000;

// Only an index that its definition tells all of, in a table that had next to nothing before.
constexpr auto spare_query = R"(
    SELECT indisprimary, CASE WHEN indisprimary THEN format('ALTER TABLE %s DROP CONSTRAINT %I', indrelid::regclass, conname)
                              ELSE 'DROP INDEX ' || indexrelid::regclass END,
           CASE WHEN indisprimary THEN format('ALTER TABLE %s ADD CONSTRAINT %I %s', indrelid::regclass, conname, pg_get_constraintdef(k.oid))
                ELSE pg_get_indexdef(indexrelid) END
    FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid
      LEFT JOIN pg_constraint k ON conindid = indexrelid AND contype = 'p'
    WHERE indrelid = $1 AND indisvalid AND NOT (indisexclusion OR indisclustered OR indisreplident) AND indexprs IS NULL AND i.relkind = 'i'
      AND (NOT indisunique OR indisprimary AND indimmediate AND i.reloptions IS NULL AND obj_description(k.oid, 'pg_constraint') IS NULL)
      AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid IN (indexrelid, k.oid) AND deptype = 'n') AND NOT t.relispartition
      AND i.reltablespace = 0 AND current_setting('default_tablespace') = '' AND obj_description(indexrelid, 'pg_class') IS NULL
      AND has_schema_privilege(t.relnamespace, 'CREATE')
      AND NOT EXISTS (SELECT FROM pg_locks WHERE relation = $1 AND pid IS DISTINCT FROM pg_backend_pid())
      AND (SELECT count(*) FROM (SELECT FROM {} LIMIT $2) AS counted) < $2)";

}  // namespace

void SpareIndexes::before_inserts(size_t count) {
  const size_t earlier = std::exchange(inserted_, inserted_ + count);
  if (earlier >= many_inserts || inserted_ < many_inserts) return;
  for (const Cells& index : connection_.query(fmt::format(spare_query, shape_.own_rows()),
                                              {shape_.schema.id, earlier + many_inserts})) {
    const bool is_key = index.is_true(0);
    if (is_key && !connection_.is_hopeful()) continue;
    connection_.query(index[1]);
    (is_key ? key_definition_ : definitions_.emplace_back()) = index[2];
  }
}

void SpareIndexes::restore_key() {
  if (!key_definition_.empty()) connection_.query(std::exchange(key_definition_, {}));
}

void SpareIndexes::restore() {
  restore_key();
  for (const auto& definition : std::exchange(definitions_, {})) connection_.query(definition);
}

}  // namespace packmule::postgres
