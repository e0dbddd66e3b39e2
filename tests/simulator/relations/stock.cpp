#include "tests/simulator/relations/stock.hpp"

#include <fmt/core.h>

#include "tests/support/dialect.hpp"

namespace packmule::test::related {
namespace {

Stock read_stock(Sql& sql, const std::string& with, const std::vector<std::string>& tables) {
  Lines parts;
  for (const auto& table : tables) {
    parts.push_back(fmt::format("SELECT '{0}', id, note FROM {0}", table) +
                    (with.empty() ? "" : fmt::format(" WHERE id IN (SELECT id FROM owed_{})", table)));
  }
  Stock stock;
  for (const auto& row : sql.rows(with + join(parts, " UNION ALL "))) {
    const size_t bar = row.find('|');
    stock[{row.substr(1, bar - 2), std::stoi(row.substr(bar + 1))}] =
        std::stoi(row.substr(row.rfind('|') + 1));
  }
  return stock;
}

}  // namespace

std::vector<std::string> tables_at(Member& at) {
  const Lines names = table_names(at.sql);
  auto tables = all_tables();
  std::erase_if(tables, [&](const auto& table) { return std::ranges::count(names, "'" + table + "'") == 0; });
  return tables;
}

Stock stock_at(Member& at) { return read_stock(at.sql, "", tables_at(at)); }

Stock stock_owed(Member& parent, const Entitlement& entitlement) {
  return read_stock(parent.sql, entitlement.owed(), all_tables());
}

std::string show(const Stock& stock) {
  Lines rows;
  for (const auto& [row, note] : stock) rows.push_back(fmt::format("{} ({})", row.text(), note));
  return join(rows, ", ");
}

}  // namespace packmule::test::related
