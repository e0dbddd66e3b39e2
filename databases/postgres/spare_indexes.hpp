#pragma once

#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// An index is several times quicker to build than to keep up. So once a transaction's inserts dwarf a table
/// that nobody else is using, the indexes that enforce nothing are dropped, and are built again before the
/// commit. Readers wait meanwhile.
class SpareIndexes {
 public:
  SpareIndexes(Connection& connection, const Shape& shape) : connection_(connection), shape_(shape) {}

  void before_inserts(size_t count);
  void restore();

 private:
  Connection& connection_;
  const Shape& shape_;
  size_t inserted_ = 0;
  std::vector<std::string> definitions_;
};

}  // namespace packmule::postgres
