#include "databases/postgres/shape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/postgres/values.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {

Shape::Shape(Table captured, TableSchema live) : table(std::move(captured)), schema(std::move(live)) {
  for (const Column& column : table.columns) {
    const ColumnSchema* found = schema.find(column.name);
    if (found == nullptr)
      throw Error(Remedy::person, fmt::format("{} has no column {}", table.name, column.name));
    columns.push_back(*found);
  }
  for (const ColumnSchema& column : schema.columns) {
    if (!table.find(column.name())) columns.push_back(column);
  }
}

std::string Shape::column(size_t index) const { return quote(columns[index].name()); }

std::string Shape::column_list(size_t count, std::string_view prefix) const {
  return list(count, ", ", [&](size_t i) { return std::string(prefix) + column(i); });
}

void Shape::read(const Cells& cells, size_t first, Rows& keeper, std::span<Value> row) const {
  for (size_t i = 0; i < row.size(); ++i)
    row[i] = kept_value(columns[i].column.kind, cells.bytes(first + i), keeper);
}

std::vector<std::string> choose_key(const TableSchema& schema, const std::vector<Exclusion>& exclusions) {
  const auto is_usable = [&](const std::string& name) {
    return schema.find(name)->not_null && !schema.find(name)->column.generated;
  };
  for (const Exclusion& index : exclusions) {
    if (!index.is_on_partition && !index.columns.empty() && std::ranges::all_of(index.columns, is_usable))
      return index.columns;
  }
  return {};
}

Table lay_out(const TableSchema& schema, const std::vector<std::string>& key) {
  Table table{.name = schema.name, .dialect = Dialect::postgres};
  std::vector<Column> columns;
  for (const ColumnSchema& column : schema.columns) columns.push_back(column.column);
  table.lay_out(columns, key);
  return table;
}

}  // namespace packmule::postgres
