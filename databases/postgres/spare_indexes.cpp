#include "databases/postgres/spare_indexes.hpp"

#include <fmt/core.h>
#include <utility>

namespace packmule::postgres {
namespace {

constexpr size_t many_inserts = 60'000;

// Only an index that its definition tells all of, in a table that had next to nothing before.
constexpr auto spare_query = R"(
    SELECT indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid
    WHERE indrelid = $1 AND indisvalid AND NOT (indisunique OR indisexclusion OR indisclustered) AND indexprs IS NULL AND i.relkind = 'i'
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
    connection_.query("DROP INDEX " + index[0]);
    definitions_.push_back(index[1]);
  }
}

void SpareIndexes::restore() {
  for (const auto& definition : std::exchange(definitions_, {})) connection_.query(definition);
}

}  // namespace packmule::postgres
