#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/ids.hpp"
#include "model/kind.hpp"
#include "model/rows.hpp"
#include "model/rule.hpp"

namespace packmule {

/// A column's place in the rows of a table.
using ColumnIndex = uint32_t;

enum class Dialect : uint8_t { sqlite, postgres, last = postgres };

struct Column {
  std::string name;
  std::string type;        ///< As declared.
  bool required = false;   ///< An insert must give it a value.
  bool generated = false;  ///< Read, so that filters can use it, but never written or sent.
  Rule rule;               ///< The parent's, if the table came from one.
  Kind kind{};
  bool counted = false;  ///< The database gives it values from a counter.
  ColumnId id;

  static auto fields(auto& self) {
    return std::tie(self.name, self.type, self.required, self.generated, self.rule, self.kind, self.counted,
                    self.id);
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
  Dialect dialect{};
  ColumnId last_column_id;

  size_t width() const { return columns.size(); }
  /// How many columns are not generated.
  size_t stored_width() const;
  /// Capture tells only that it has changed, for a subquery's sake. It has no columns.
  bool is_only_watched() const { return key_width == 0; }
  Row key(Row row) const { return row.first(key_width); }
  std::optional<ColumnIndex> find(std::string_view column) const;
  std::optional<ColumnIndex> find(ColumnId column) const;
  /// Gives each column the id that it had under its name in an earlier form of the table, or else a new one.
  void number_columns(const Table& earlier);
  /// The same table with these columns. Those that it had keep their ids and rules, and the key stays.
  Table with_columns(const std::vector<Column>& all) const;
  std::vector<std::string> key_names() const;
  void rename_column(ColumnIndex column, const std::string& to);
  Rules rules() const;
  /// The counted columns.
  std::vector<ColumnIndex> counters() const;
  /// One of them that is part of the key.
  std::optional<ColumnIndex> counted_key() const;
  /// Puts the key's columns first and the generated ones last. One of the key's may be unknown.
  void lay_out(const std::vector<Column>& all, const std::vector<std::string>& key);
  /// For people: "id 7", or "order 7, line 2".
  std::string show_key(Row row) const;

  static auto fields(auto& self) {
    return std::tie(self.id, self.name, self.columns, self.key_width, self.key_blocks, self.purges,
                    self.dialect, self.last_column_id);
  }
};

inline bool differ_in(Row a, Row b, const std::vector<ColumnIndex>& columns) {
  return std::ranges::any_of(columns, [&](ColumnIndex i) { return a[i] != b[i]; });
}

/// What a foreign key does to the rows that refer to one that goes or changes.
enum class Reaction : uint8_t { none, cascade, set_null, set_default, last = set_default };

struct ForeignKey {
  std::vector<std::string> columns;
  std::string target;
  std::vector<std::string> target_columns;
  Reaction on_delete{};
  Reaction on_update{};

  static auto fields(auto& self) {
    return std::tie(self.columns, self.target, self.target_columns, self.on_delete, self.on_update);
  }
};

}  // namespace packmule
