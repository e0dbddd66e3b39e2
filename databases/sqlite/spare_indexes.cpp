#include "databases/sqlite/spare_indexes.hpp"

#include <fmt/format.h>

#include <utility>

#include "databases/sql.hpp"

namespace packmule::sqlite {

void SpareIndexes::before_inserts(size_t count) {
  constexpr size_t many_inserts = 30'000;
  const size_t earlier = std::exchange(inserted_, inserted_ + count);
  if (earlier >= many_inserts || inserted_ < many_inserts) return;
  // Dropping an index would forget its statistics, and break a trigger or a view that names it.
  if (connection_.any(fmt::format("SELECT 1 FROM {} LIMIT 1 OFFSET ?", shape_.name()),
                      earlier + many_inserts) ||
      connection_.any("SELECT 1 FROM main.sqlite_master WHERE name GLOB 'sqlite_stat*' OR (type IN "
                      "('trigger', 'view') AND sql LIKE '%indexed%')"))
    return;
  std::vector<std::string> names;
  for (auto index =
           connection_.query("SELECT name, sql FROM main.sqlite_master WHERE type = 'index' AND name IN "
                             "(SELECT name FROM pragma_index_list(?, 'main') WHERE NOT \"unique\")",
                             shape_.table.name);
       index.step();) {
    names.push_back(index.text(0));
    definitions_.push_back(index.text(1));
  }
  for (const auto& name : names) connection_.execute("DROP INDEX main." + quote(name));
}

void SpareIndexes::restore() {
  for (const auto& definition : std::exchange(definitions_, {})) connection_.execute_sorting(definition);
}

}  // namespace packmule::sqlite
