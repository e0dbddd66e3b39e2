#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/ids.hpp"
#include "model/rows.hpp"
#include "model/rule.hpp"

namespace packmule {

/// A column's place in the rows of a table. At the site that publishes the table it is also the column's id.
using ColumnIndex = uint32_t;

struct Column {
  std::string name;
  std::string type;        ///< As declared.
  bool required = false;   ///< An insert must give it a value.
  bool generated = false;  ///< Read, so that filters can use it, but never written or sent.
  Rule rule;               ///< The parent's, if the table came from one.

  static auto fields(auto& self) {
    return std::tie(self.name, self.type, self.required, self.generated, self.rule);
  }
};

/// A table as capture sees it. The key's columns come first, in every row of it everywhere in packmule.
struct Table {
  TableId id;
  std::string name;
  std::vector<Column> columns;
  size_t key_width = 0;
  bool key_blocks =
      false;            ///< The database generates its keys, and packmule keeps them in this site's blocks.
  bool purges = false;  ///< Deletes here stay here, and the parent keeps each row as it last was.
  /// Columns that were added after capture began.
  std::vector<std::string> uncaptured;

  size_t width() const { return columns.size(); }
  Row key(Row row) const { return row.first(key_width); }
  std::optional<ColumnIndex> find(std::string_view column) const;
  Rules rules() const;
  /// For people: "id 7", or "order 7, line 2".
  std::string show_key(Row row) const;

  static auto fields(auto& self) {
    return std::tie(self.id, self.name, self.columns, self.key_width, self.key_blocks, self.purges,
                    self.uncaptured);
  }
};

/// What a foreign key does to the rows that refer to one that goes or changes.
enum class Reaction { none, cascade, set_null, set_default };

struct ForeignKey {
  std::vector<std::string> columns;
  std::string target;
  std::vector<std::string> target_columns;
  Reaction on_delete{};
  Reaction on_update{};
};

/// The statements that create a table at a child, in the SQL of the engine that wrote them.
struct Blueprint {
  std::string dialect;
  std::vector<std::string> before_rows;
  std::vector<std::string> after_rows;  ///< Indexes, which are quicker to build than to keep up.

  static auto fields(auto& self) { return std::tie(self.dialect, self.before_rows, self.after_rows); }
};

/// What a child is told of a table: only the columns that it may know.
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
