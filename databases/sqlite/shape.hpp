#pragma once

#include <functional>

#include "databases/sqlite/schema.hpp"

namespace packmule::sqlite {

/// Gives the SQL for a column's value in some other row, such as NEW."c".
using ValueOf = std::function<std::string(const std::string& column)>;

/// A table as capture sees it, joined to what SQLite knows of it now. All SQL about its rows starts here.
struct Shape {
  /// Throws if the table no longer has the columns or the key that capture began with.
  Shape(Table captured, TableSchema live);

  Table table;
  TableSchema schema;
  std::vector<ColumnSchema> columns;  ///< In the order of `table`.
  UniqueIndex key_index;

  /// In the main database, whatever the temporary one holds.
  std::string name() const;
  std::string column(size_t index) const;
  /// The first `count` columns, each after `prefix`.
  std::string column_list(size_t count, std::string_view prefix = "") const;
  std::string column_list() const { return column_list(table.width()); }
  bool keyed_by_rowid() const;
  const std::string& key_collation(size_t index) const;

  /// True for the row whose key has the very bytes and types that `key_part` gives, and able to use the
  /// index.
  std::string has_key(const std::function<std::string(size_t)>& key_part, std::string_view prefix = "") const;
  /// The same, for the first parameters.
  std::string has_bound_key() const;
  /// True for the rows that another row would collide with in a unique index.
  std::string collides(const UniqueIndex& index, const ValueOf& other) const;
  /// Makes a refused write change nothing. It is empty unless the table says otherwise, since it would also
  /// override the clauses inside a user's triggers.
  std::string_view abort_on_conflict() const;
  /// Copies the row with the bound key, with the columns that are not captured too, and `extra` if it is
  /// given.
  std::string copy_row(const std::string& from, const std::string& to, const std::string& extra = {}) const;
  /// The columns that decide where a row stands in an index.
  std::vector<std::string> inputs_of(const UniqueIndex& index) const;
};

/// The columns by which a table can be replicated: its primary key, else a unique index on NOT NULL columns.
/// Empty if it has none.
std::vector<std::string> choose_key(const TableSchema& schema);

/// The table with this key first and its generated columns last.
Table lay_out(const TableSchema& schema, const std::vector<std::string>& key);

}  // namespace packmule::sqlite
