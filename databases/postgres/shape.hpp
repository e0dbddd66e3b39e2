#pragma once

#include "databases/postgres/schema.hpp"

namespace packmule::postgres {

/// A table as capture sees it, joined to what the server knows of it now. All SQL about its rows starts here.
struct Shape {
  /// Throws if the table lacks a column that capture has.
  Shape(Table captured, TableSchema live);

  Table table;
  TableSchema schema;
  std::vector<ColumnSchema> columns;  ///< In the order of `table`, and then those that it does not have.

  std::string name() const { return QualifiedName(table.name).sql(); }
  /// Without the tables that inherit from it.
  std::string own_rows() const { return (schema.is_partitioned ? "" : "ONLY ") + name(); }
  std::string column(size_t index) const;
  /// The first `count` columns, each after `prefix`.
  std::string column_list(size_t count, std::string_view prefix = "") const;
  /// Sets a row from the cells of a result, from `first` on.
  void read(const Cells& cells, size_t first, Rows& keeper, std::span<Value> row) const;
};

/// The columns by which a table can be replicated: its primary key, else a unique index on NOT NULL columns.
/// Empty if it has none.
std::vector<std::string> choose_key(const TableSchema& schema, const std::vector<Exclusion>& exclusions);
Table lay_out(const TableSchema& schema, const std::vector<std::string>& key);

}  // namespace packmule::postgres
