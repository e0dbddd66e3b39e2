#include "databases/sqlite/indexes.hpp"

#include <fmt/core.h>

#include <set>

#include "databases/sqlite/schema.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

bool is_indexed(Connection& connection, const std::string& table, const std::string& first_column) {
  return same_name(read_schema(connection, table).rowid_alias, first_column) ||
         connection.any(R"(
      SELECT 1 FROM pragma_index_list(?1, 'main') AS list, pragma_index_info(list.name, 'main') AS part
      WHERE NOT list.partial AND part.seqno = 0 AND part.name = ?2 COLLATE NOCASE)",
                        table, first_column);
}

}  // namespace

void match_indexes(Connection& connection, const std::vector<WantedTable>& tables) {
  std::set<std::string> unwanted;
  for (auto index =
           connection.query("SELECT name FROM main.sqlite_master WHERE type = 'index' AND name GLOB ? || '*'",
                            own_index_prefix);
       index.step();)
    unwanted.insert(index.text(0));
  for (const WantedTable& table : tables) unwanted.erase(table.index_name());
  for (const auto& name : unwanted) connection.execute("DROP INDEX main." + quote(name));
  for (const WantedTable& table : tables) {
    if (!table.index.empty() && !is_indexed(connection, table.name, table.index[0]))
      connection.execute(fmt::format("CREATE INDEX main.{} ON {} ({})", quote(table.index_name()),
                                     quote(table.name), quote_all(table.index)));
  }
}

}  // namespace packmule::sqlite
