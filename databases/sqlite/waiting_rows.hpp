// SQLite checks a unique index row by row, but a batch holds net changes, which need only be right as a
// whole: two rows may swap their values. So a row that breaks a constraint leaves the table and waits in a
// temporary copy, which may be as large as the batch, and is put back when all else has been written.
#pragma once

#include "databases/sqlite/former_rows.hpp"

namespace packmule::sqlite {

class WaitingRows {
 public:
  WaitingRows(Connection& connection, const Shape& shape, const TriggerCopies& triggers);

  Reader& reader() { return reader_; }
  Writer& writer() { return writer_; }
  bool holds(Row row);
  /// Moves the table's row with this key here.
  void take_from(Writer& table, Row row);
  void erase(Row row);
  /// As `Transaction::place_waiting_rows`.
  std::optional<StuckRow> place();

 private:
  StuckRow describe_stuck(Row row, std::string reason);

  Connection& connection_;
  const Shape& shape_;
  std::string name_;
  Reader reader_;
  Writer writer_;
  Statement holds_;
  Statement copy_in_;
  Statement copy_out_;
  std::optional<FormerRows> former_;
};

}  // namespace packmule::sqlite
