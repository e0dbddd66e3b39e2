#include "databases/sqlite/indexes.hpp"

#include <fmt/core.h>

#include <set>

#include "databases/sqlite/schema.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

/// Whether an index starts with all of the columns, or a unique one is made of some of them.
bool is_indexed(Connection& connection, const std::string& table, const std::vector<std::string>& columns) {
  const auto alias = read_schema(connection, table).rowid_alias;
  if (std::ranges::any_of(columns, [&](const auto& column) { return same_name(column, alias); })) return true;
  return connection.any(
      fmt::format(R"(
      SELECT 1 FROM (SELECT list.name, list."unique", seqno, part.name COLLATE NOCASE IN ({0}) AS is_wanted
                     FROM pragma_index_list(?1, 'main') AS list, pragma_index_info(list.name, 'main') AS part
                     WHERE NOT list.partial)
      GROUP BY name HAVING sum(is_wanted AND seqno < {1}) = {1} OR "unique" AND sum(is_wanted) = count(*))",
                  list(columns.size(), ", ", [&](size_t i) { return literal(columns[i]); }), columns.size()),
      table);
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
    if (!table.index.empty() && !is_indexed(connection, table.name, table.index))
      connection.execute(fmt::format("CREATE INDEX IF NOT EXISTS main.{} ON {} ({})",
                                     quote(table.index_name()), quote(table.name), quote_all(table.index)));
  }
}

}  // namespace packmule::sqlite
