// What a child is told of a table, so that it can create one like it.
#pragma once

#include <algorithm>
#include <numeric>

#include "model/table.hpp"

namespace packmule {

struct BuildStep {
  std::string sql;
  std::string unless_type;  ///< It is left out if a type of this name exists.

  static auto fields(auto& self) { return std::tie(self.sql, self.unless_type); }
};

/// The defaults that every engine can give.
enum class Fallback : uint8_t { none, constant, now, random_uuid, last = random_uuid };

struct ColumnOutline {
  Kind kind{};
  uint32_t precision = 0;  ///< Of a decimal that has a limit.
  uint32_t scale = 0;
  bool not_null = false;
  Fallback fallback{};
  std::string constant;  ///< Packed.
  uint32_t place = 0;    ///< Orders the columns as the table declares them.

  static auto fields(auto& self) {
    return std::tie(self.kind, self.precision, self.scale, self.not_null, self.fallback, self.constant,
                    self.place);
  }
};

struct IndexOutline {
  std::vector<std::string> columns;
  bool unique = false;

  static auto fields(auto& self) { return std::tie(self.columns, self.unique); }
};

/// A table in no engine's SQL, for a child of another dialect.
struct Outline {
  std::vector<ColumnOutline> columns;  ///< One for each column that travels.
  std::vector<IndexOutline> indexes;   ///< But for the key's.
  std::vector<ForeignKey> foreign_keys;

  /// The indexes of `columns`, by place.
  std::vector<size_t> declared_order() const {
    std::vector<size_t> order(columns.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) { return columns[i].place; });
    return order;
  }

  static auto fields(auto& self) { return std::tie(self.columns, self.indexes, self.foreign_keys); }
};

/// The statements that create a table, in its own dialect, and its outline for any other.
struct Blueprint {
  std::vector<BuildStep> before_rows;
  std::vector<BuildStep> after_rows;  ///< Indexes, which are quicker to build than to keep up.
  Outline outline;

  static auto fields(auto& self) { return std::tie(self.before_rows, self.after_rows, self.outline); }
};

/// Only the columns that the child may know.
struct TableDefinition {
  Table table;                          ///< Under the parent's id. The generated columns come last.
  std::vector<ColumnIndex> column_ids;  ///< One for each column that travels.
  Blueprint blueprint;
  uint64_t key_floor = 0;  ///< Keys up to here may be in use, in rows that the child does not get.

  static auto fields(auto& self) {
    return std::tie(self.table, self.column_ids, self.blueprint, self.key_floor);
  }
};

}  // namespace packmule
