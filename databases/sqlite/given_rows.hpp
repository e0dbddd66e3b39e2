#pragma once

#include "databases/sqlite/connection.hpp"
#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// A virtual table that shows rows which need not be in the database, with their table's affinities and
/// collations.
class GivenRows {
 public:
  GivenRows(Connection& connection, const Shape& shape);
  GivenRows(const GivenRows&) = delete;
  GivenRows& operator=(const GivenRows&) = delete;
  ~GivenRows();

  const std::string& name() const { return name_; }
  /// Runs a query whose outer loop is over this table, and says for each result which of `rows` it came from.
  /// A row on which the query fails, as on JSON that is malformed, gives no more. Else one such image in the
  /// log would stop every scan for good.
  void each(Statement& query, const Rows& rows, const std::function<void(size_t)>& visit);

  struct Source {
    std::string declaration;
    const Rows* rows = nullptr;
    size_t current = 0;
  };

 private:
  Connection& connection_;
  std::string name_;
  Source source_;
};

}  // namespace packmule::sqlite
