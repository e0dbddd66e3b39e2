#pragma once

#include "databases/database.hpp"
#include "databases/postgres/row_set.hpp"

namespace packmule::postgres {

/// Writes sets of rows, one statement for each. A set goes in as a whole, or throws `Refusal`.
class Writer {
 public:
  Writer(Connection& connection, const Shape& shape);

  void erase(std::span<const Row> rows);
  /// Each row may give other columns.
  void update(std::span<const Row> rows);
  void insert(std::span<const Row> rows);
  /// Deletes rows, and shows each with every column that the table has, after its place in `rows`.
  void take_out(std::span<const Row> rows, const std::function<void(size_t, Row)>& visit);
  /// Fills in the row that holds one of the unique values of a row that is not in the table.
  void find_obstacle(Row row, StuckRow& stuck);

 private:
  /// The replica role checks no deferrable constraint.
  void check_deferrable(std::span<const Row> rows);
  /// A query for the table's rows that `index` would not have beside those of `candidates`.
  std::string collisions(const Exclusion& index, const std::string& candidates,
                         const std::string& condition) const;

  Connection& connection_;
  const Shape& shape_;
  std::vector<Exclusion> exclusions_;
};

}  // namespace packmule::postgres
