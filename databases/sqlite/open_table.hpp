#pragma once

#include "databases/sqlite/spare_indexes.hpp"
#include "databases/sqlite/waiting_rows.hpp"

namespace packmule::sqlite {

/// A table as one transaction sees it: its rows, and those that wait outside it. See `Transaction`.
class OpenTable {
 public:
  /// If a user's triggers fire on it, each write must be just the one that it seems.
  OpenTable(Connection& connection, const Shape& shape, TriggerCopies triggers);

  void fetch(const Rows& keys, const View::Found& visit);
  void complete(Rows& rows);
  /// With `may_drop_indexes`, nothing will search the table before `close`.
  void write(const Changes& changes, bool may_drop_indexes);
  void close() { spare_indexes_.restore(); }
  std::optional<StuckRow> place_waiting_rows() { return waiting_ ? waiting_->place() : std::nullopt; }

 private:
  WaitingRows& waiting();
  void write_waiting(Change change);
  /// False if there is no such row.
  bool update(Row row);
  void insert_all(std::span<const Row> rows);

  Connection& connection_;
  const Shape& shape_;
  TriggerCopies triggers_;
  Reader reader_;
  Writer writer_;
  SpareIndexes spare_indexes_{connection_, shape_};
  std::optional<WaitingRows> waiting_;
};

}  // namespace packmule::sqlite
