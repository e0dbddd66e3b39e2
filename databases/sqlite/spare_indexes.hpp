#pragma once

#include "databases/sqlite/connection.hpp"
#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// An index is several times quicker to build than to keep up. So once a transaction's inserts dwarf a table,
/// the indexes that enforce nothing are dropped, and are built again before the commit.
class SpareIndexes {
 public:
  SpareIndexes(Connection& connection, const Shape& shape) : connection_(connection), shape_(shape) {}

  /// No statement may be reading.
  void before_inserts(size_t count);
  void restore();

 private:
  Connection& connection_;
  const Shape& shape_;
  size_t inserted_ = 0;
  std::vector<std::string> definitions_;
};

}  // namespace packmule::sqlite
