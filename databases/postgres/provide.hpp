#pragma once

#include "databases/postgres/capture.hpp"
#include "databases/postgres/notes.hpp"
#include "databases/postgres/vetting.hpp"

namespace packmule::postgres {

/// Gives a child the tables that its parent defines, in one transaction.
class Provider {
 public:
  Provider(Connection& connection, Capture& capture, NoteWriter& notes)
      : connection_(connection), capture_(capture), notes_(notes) {}

  /// As `Transaction::provide`.
  Table provide(const TableDefinition& definition, const std::optional<Provided>& earlier,
                const Provision& provision);
  /// A table that was created gets its indexes and foreign keys only now, and is captured only from now on.
  void finish();

 private:
  void create(const TableDefinition& definition);
  void alter(const TableDefinition& definition, const Provided& earlier);
  void build(const std::string& table, const BuildStep& step);
  Table fit(const TableDefinition& definition, const TableSchema& schema);

  Connection& connection_;
  Capture& capture_;
  NoteWriter& notes_;
  Vetter vetter_{connection_, capture_};
  bool allows_sql_ = false;
  std::vector<std::pair<std::string, BuildStep>> after_rows_;  // With the name of its table.
  std::vector<TableId> created_;
};

}  // namespace packmule::postgres
