#pragma once

#include <unordered_map>

#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// Writes rows to a table, or to a loose copy of it, with one statement for each set of columns. Absent and
/// generated values are not written. The table's own conflict clauses have no say, so nothing is ever
/// replaced.
class Writer {
 public:
  enum class Updated { done, no_such_row, refused };

  /// `watched` says that triggers fire on the target.
  Writer(Connection& connection, const Shape& shape, std::string target, bool watched = false);

  /// How many rows `insert` likes to be given at once.
  size_t group_size() const { return group_size_; }
  /// The rows all have values for the same columns. If a constraint refuses one, those before it may stay.
  bool insert(std::span<const Row> rows);
  bool insert(Row row) { return insert({&row, 1}); }
  Updated update(Row row);
  void erase(Row row);

  static bool same_columns(Row a, Row b) {
    return std::ranges::equal(a, b, {}, &Value::present, &Value::present);
  }

 private:
  enum class Verb : char { insert_one, insert_group, update, erase };
  struct Prepared {
    Statement statement;
    std::vector<size_t> columns;
  };

  Prepared& prepare(Verb verb, Row row);
  std::string sql_for(Verb verb, const std::vector<size_t>& columns) const;
  static bool run(Prepared& prepared, std::span<const Row> rows);

  Connection& connection_;
  const Shape& shape_;
  std::string target_;
  std::string_view on_conflict_;
  size_t group_size_;
  std::string signature_;
  std::unordered_map<std::string, Prepared> prepared_;
};

}  // namespace packmule::sqlite
