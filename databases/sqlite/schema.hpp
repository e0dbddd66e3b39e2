// What SQLite knows of a table now.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "databases/sqlite/connection.hpp"
#include "model/table.hpp"

namespace packmule::sqlite {

enum class Affinity { none, text, numeric, real };

struct ColumnSchema {
  Column column;
  Affinity affinity{};
  std::string collation;
  std::string default_value;  ///< As SQL, if it has one.
  bool not_null = false;

  const std::string& name() const { return column.name; }
  /// A name, type and collation that compare values as this column does, in any table.
  std::string declaration() const;
};

struct IndexTerm {
  std::string column;  ///< Empty for an expression.
  std::string sql;
  std::string collation;
};

struct UniqueIndex {
  std::vector<IndexTerm> terms;
  std::string where;
  bool primary = false;

  bool is_plain() const;
};

struct IndexText {
  std::string sql;
  bool unique = false;
};

struct TableSchema {
  std::string name;
  std::string sql;
  std::string encoding;  ///< Of the database. Text sorts by its bytes in that.
  std::vector<ColumnSchema> columns;
  std::string rowid_alias;           ///< The INTEGER PRIMARY KEY, if there is one.
  std::string hidden_rowid;          ///< Else a name for the rowid, if there is one.
  std::vector<UniqueIndex> uniques;  ///< The rowid's alias counts as one.
  std::vector<IndexText> indexes;    ///< Those that were created by statements of their own.

  const ColumnSchema* find(std::string_view column) const;
};

Affinity affinity_of(std::string_view declared_type, bool strict);

/// For an ordinary table only.
TableSchema read_schema(Connection& connection, const std::string& table);
std::vector<ForeignKey> read_foreign_keys(Connection& connection, const std::string& table);

}  // namespace packmule::sqlite
