#pragma once

#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// An index is several times quicker to build than to keep up. So once a transaction's inserts dwarf a table
/// that nobody else is using, the indexes that enforce nothing are dropped, and are built again before the
/// commit. Readers wait meanwhile. So is the primary key, in a transaction that would start again with care
/// if it met a duplicate.
class SpareIndexes {
 public:
  SpareIndexes(Connection& connection, const Shape& shape) : connection_(connection), shape_(shape) {}

  void before_inserts(size_t count);
  /// Before any row is looked for.
  void restore_key();
  void restore();

 private:
  Connection& connection_;
  const Shape& shape_;
  size_t inserted_ = 0;
  std::vector<std::string> definitions_;
  std::string key_definition_;
};

}  // namespace packmule::postgres
