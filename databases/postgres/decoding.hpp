#pragma once

#include <set>

#include "databases/postgres/capture.hpp"
#include "databases/postgres/notes.hpp"
#include "databases/postgres/slot.hpp"

namespace packmule::postgres {

/// Turns the messages of some transactions into entries of the log, and notes the gaps that they show.
class Decoding {
 public:
  using Visit = std::function<void(const LogEntry&)>;

  /// `owners` has the table of each relation that may be met. It reads nothing of the database once it is
  /// made.
  Decoding(Capture& capture, const std::map<TableId, const Layout*>& earlier,
           std::map<ObjectId, TableId> owners, Token secret, Visit visit);

  /// Every message of a relation, whether its transaction is wanted or not.
  void learn(const Output& relation);
  void begin_transaction();
  void take(const Output& output);

  const std::map<TableId, Gap>& gaps() const { return gaps_; }
  /// Its inserts, less its deletes.
  int64_t rows_gained(ObjectId leaf) const;

 private:
  struct Captured {
    Table table;
    std::map<std::string, ObjectId> types;  // Of its columns, by name in lower case.
    bool has_deferrable_key = false;
    std::map<std::string, ColumnId> old_names;
    std::set<ColumnId> old_columns;  // Those that it had at the last scan. Earlier changes lack any other.
  };

  struct Relation {
    const Captured* captured = nullptr;
    std::vector<std::optional<ColumnIndex>> places;
    bool fits = false;  // It has the captured columns, with the types that they have now.
    int64_t rows_gained = 0;
  };

  void take_change(const Output& change);
  void read_row(const Relation& relation, const std::vector<Cell>& cells, std::vector<Value>& row);
  void note_gap(TableId table, Gap gap);

  std::map<TableId, Captured> captured_;
  std::map<ObjectId, TableId> owners_;
  Token secret_;
  Visit visit_;
  std::map<ObjectId, Relation> relations_;
  std::map<TableId, Gap> gaps_;
  uint64_t commit_ = 0;
  std::pair<TableId, LinkId> origin_;
  std::set<TableId> may_hold_twins_;  // In this transaction, under a deferrable key.
  std::vector<Value> before_;
  std::vector<Value> after_;
  Arena arena_;
};

}  // namespace packmule::postgres
