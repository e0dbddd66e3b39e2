// What the server's catalog says of a table now.
#pragma once

#include "databases/postgres/connection.hpp"
#include "model/table.hpp"

namespace packmule::postgres {

using ObjectId = uint64_t;

/// A table's name, which is "schema.table" outside `public`, in its parts.
struct QualifiedName {
  explicit QualifiedName(std::string_view name);
  std::string sql() const;

  std::string schema;
  std::string table;
};

/// The name of a table, as SQL over `pg_class` and `pg_namespace` under these aliases.
std::string name_sql(std::string_view relation, std::string_view schema);

struct ColumnSchema {
  Column column;
  int64_t number = 0;
  ObjectId type_id = 0;
  std::string bound_type;  ///< Under any domains.
  std::string base_type;   ///< The same with no length or precision, so that a cast to it cuts nothing.
  int64_t modifier = -1;
  std::string collation;  ///< " COLLATE name", unless it is the type's own.
  bool is_loose = false;  ///< Values of different texts may be equal.
  bool not_null = false;
  std::string identity;    ///< "a" for always, "d" for by default.
  std::string expression;  ///< Its default, or what generates it.
  std::string sequence;

  const std::string& name() const { return column.name; }
};

struct TableSchema {
  ObjectId id = 0;
  std::string name;
  bool is_partitioned = false;
  std::vector<ColumnSchema> columns;

  const ColumnSchema* find(std::string_view column) const;
};

/// A unique index or an exclusion constraint.
struct Exclusion {
  std::string name;
  std::string relation;  ///< As SQL. It may be a partition.
  bool is_primary = false;
  bool is_deferrable = false;
  bool is_on_partition = false;
  std::vector<std::string> columns;  ///< Empty unless it is a unique index on plain columns and all rows.
  std::vector<std::string> terms;
  std::vector<std::string> operators;
  std::string where;
};

struct Reference {
  ForeignKey key;
  std::string name;
  std::string referrer;      ///< The table's name.
  std::string referrer_sql;  ///< These two may be partitions.
  std::string target_sql;
  bool is_outgoing = false;
  bool is_incoming = false;
  bool matches_full = false;
  std::vector<std::string> columns_to_set;  ///< On delete, if not all.
};

std::optional<TableSchema> read_schema(Connection& connection, const std::string& table);
/// The primary key first.
std::vector<Exclusion> read_exclusions(Connection& connection, ObjectId table);
/// The foreign keys from the table, and those to it.
std::vector<Reference> read_references(Connection& connection, ObjectId table);

}  // namespace packmule::postgres
