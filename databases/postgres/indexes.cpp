#include "databases/postgres/indexes.hpp"

#include <fmt/core.h>

#include "databases/postgres/row_set.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {

void match_indexes(Connection& connection, const std::vector<WantedTable>& tables) {
  std::vector<std::string> wanted;
  for (const WantedTable& table : tables) wanted.push_back(table.index_name());
  for (const Cells& index : connection.query(
           "SELECT oid::regclass FROM pg_class WHERE relkind IN ('i', 'I') AND NOT relispartition "
           "AND starts_with(relname, $1) AND relname <> ALL ($2::text[])",
           {own_index_prefix, text_array(wanted)}))
    connection.query("DROP INDEX " + index[0]);
  for (const WantedTable& table : tables) {
    const auto name = QualifiedName(table.name).sql();
    if (table.index.empty() ||
        connection.any("SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0] "
                       "WHERE indrelid = $1::regclass AND attname = $2 AND indisvalid AND indpred IS NULL",
                       {name, table.index[0]}))
      continue;
    connection.query(
        fmt::format("CREATE INDEX {} ON {} ({})", quote(table.index_name()), name, quote_all(table.index)));
  }
}

}  // namespace packmule::postgres
