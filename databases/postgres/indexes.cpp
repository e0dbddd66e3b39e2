#include "databases/postgres/indexes.hpp"

#include <fmt/core.h>

#include "databases/postgres/row_set.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {

namespace {

// An index that starts with all of the columns, or a unique one that is made of some of them.
constexpr auto serving_index = R"(
    SELECT FROM pg_index, unnest(indkey) WITH ORDINALITY AS part (number, place),
                LATERAL (SELECT EXISTS (SELECT FROM pg_attribute WHERE attrelid = indrelid AND attnum = number
                                        AND attname = ANY ($2::text[]))) AS found (is_wanted)
    WHERE indrelid = $1::regclass AND indisvalid AND indpred IS NULL AND place <= indnkeyatts
    GROUP BY indexrelid
    HAVING count(*) FILTER (WHERE is_wanted AND place <= cardinality($2::text[])) = cardinality($2::text[])
           OR bool_and(indisunique AND is_wanted))";

}  // namespace

void match_indexes(Connection& connection, const std::vector<WantedTable>& tables) {
  std::vector<std::string> wanted;
  wanted.reserve(tables.size());
  for (const WantedTable& table : tables) wanted.push_back(table.index_name());
  for (const Cells& index : connection.query(
           "SELECT oid::regclass FROM pg_class WHERE relkind IN ('i', 'I') AND NOT relispartition "
           "AND starts_with(relname, $1) AND relname <> ALL ($2::text[])",
           {own_index_prefix, text_array(wanted)}))
    connection.query("DROP INDEX " + index[0]);
  for (const WantedTable& table : tables) {
    const auto name = QualifiedName(table.name).sql();
    if (table.index.empty() || connection.any(serving_index, {name, text_array(table.index)})) continue;
    connection.query(fmt::format("CREATE INDEX IF NOT EXISTS {} ON {} ({})", quote(table.index_name()), name,
                                 quote_all(table.index)));
  }
}

}  // namespace packmule::postgres
