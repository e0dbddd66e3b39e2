#include "databases/sqlite/foreign_keys.hpp"

#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

/// The log's columns for these of the table's, unless one is not captured.
std::optional<std::vector<std::string>> logged(const Shape& shape, const std::vector<std::string>& names) {
  std::vector<std::string> columns;
  for (const auto& name : names) {
    const auto index = shape.table.find(name);
    if (!index) return std::nullopt;
    columns.push_back("entry." + log_column(*index));
  }
  return columns;
}

std::string logged_key(size_t index) { return "entry." + log_column(index); }

std::optional<std::string> first_key(Connection& connection, const Shape& shape, const std::string& sql) {
  auto found = connection.query(sql);
  if (!found.step()) return std::nullopt;
  Rows key(shape.table.key_width);
  found.copy_to(key, key.add());
  return shape.table.show_key(key[0]);
}

/// A row that is new, or whose reference changed, and that refers to nothing.
std::optional<std::string> find_orphan(Connection& connection, const Shape& shape, const ForeignKey& key,
                                       int64_t start) {
  const auto before = logged(shape, key.columns);
  if (!before || !connection.any("SELECT 1 FROM pragma_table_info(?, 'main')", key.target))
    return std::nullopt;
  const size_t parts = key.columns.size();
  const auto ours = [&](size_t i) {
    return "+written." + quote(key.columns[i]);
  };  // The target's affinity rules.
  return first_key(
      connection, shape,
      fmt::format(
          "SELECT {keys} FROM packmule_log AS entry CROSS JOIN {table} AS written ON {is_logged} "
          "WHERE entry.entry > {start} AND ({inserted} OR {existed} AND ({changed})) AND {refers} "
          "AND NOT EXISTS (SELECT 1 FROM main.{target} AS target WHERE {matches})",
          fmt::arg("keys", list(shape.table.key_width, ", ", logged_key)), fmt::arg("table", shape.name()),
          fmt::arg("is_logged", shape.has_key(logged_key, "written.")), fmt::arg("start", start),
          fmt::arg("inserted", log_has(shape.table.id, Before::absent)),
          fmt::arg("existed", log_has(shape.table.id, Before::present)),
          fmt::arg("changed",
                   list(parts, " OR ", [&](size_t i) { return (*before)[i] + " IS NOT " + ours(i); })),
          fmt::arg("refers", list(parts, " AND ", [&](size_t i) { return ours(i) + " IS NOT NULL"; })),
          fmt::arg("target", quote(key.target)), fmt::arg("matches", list(parts, " AND ", [&](size_t i) {
                                                            return "target." + quote(key.target_columns[i]) +
                                                                   " = " + ours(i);
                                                          }))));
}

/// A row that is gone, or whose value changed, while `referrer` still refers to it.
std::optional<std::string> find_missed(Connection& connection, const Shape& shape,
                                       const std::string& referrer, const ForeignKey& key, int64_t start) {
  const auto before = logged(shape, key.target_columns);
  if (!before) return std::nullopt;
  const size_t parts = key.columns.size();
  const auto is_old = [&](const std::string& column, size_t i) {
    return fmt::format("{} = {} COLLATE {}", column, (*before)[i],
                       quote(shape.schema.find(key.target_columns[i])->collation));
  };
  // Where the referring column has no index, the join makes SQLite build one, once.
  return first_key(
      connection, shape,
      fmt::format(
          "SELECT {keys} FROM packmule_log AS entry CROSS JOIN main.{referrer} AS referrer ON {refers} "
          "WHERE entry.entry > {start} AND {existed} AND NOT EXISTS (SELECT 1 FROM {table} AS target WHERE "
          "{remains})",
          fmt::arg("keys", list(shape.table.key_width, ", ", logged_key)),
          fmt::arg("referrer", quote(referrer)),
          fmt::arg("refers", list(parts, " AND ",
                                  [&](size_t i) { return is_old("referrer." + quote(key.columns[i]), i); })),
          fmt::arg("start", start), fmt::arg("existed", log_has(shape.table.id, Before::present)),
          fmt::arg("table", shape.name()), fmt::arg("remains", list(parts, " AND ", [&](size_t i) {
                                                      return is_old("target." + quote(key.target_columns[i]),
                                                                    i);
                                                    }))));
}

std::vector<std::string> referrers_of(Connection& connection, const std::string& table) {
  std::vector<std::string> names;
  auto referrer = connection.query(R"(
      SELECT DISTINCT m.name FROM main.sqlite_master AS m, pragma_foreign_key_list(m.name, 'main') AS k
      WHERE m.type = 'table' AND m.sql LIKE '%references%' AND k."table" = ? COLLATE NOCASE)",
                                   table);
  while (referrer.step()) names.push_back(referrer.text(0));
  return names;
}

}  // namespace

std::optional<std::string> broken_foreign_key(Connection& connection, const Shape& shape, int64_t start) {
  const auto& name = shape.table.name;
  for (const ForeignKey& key : read_foreign_keys(connection, name)) {
    if (const auto row = find_orphan(connection, shape, key, start)) {
      return fmt::format("FOREIGN KEY constraint failed: {} ({}) refers to no row of {}", name, *row,
                         key.target);
    }
  }
  for (const auto& referrer : referrers_of(connection, name)) {
    for (const ForeignKey& key : read_foreign_keys(connection, referrer)) {
      if (!same_name(key.target, name)) continue;
      if (const auto row = find_missed(connection, shape, referrer, key, start)) {
        return fmt::format("FOREIGN KEY constraint failed: {} still refers to {} ({})", referrer, name, *row);
      }
    }
  }
  return std::nullopt;
}

}  // namespace packmule::sqlite
