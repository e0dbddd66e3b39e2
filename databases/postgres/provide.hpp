#pragma once

#include "databases/postgres/capture.hpp"
#include "databases/postgres/notes.hpp"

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
  void build(const BuildStep& step);
  Table fit(const TableDefinition& definition, const TableSchema& schema);

  Connection& connection_;
  Capture& capture_;
  NoteWriter& notes_;
  std::vector<BuildStep> after_rows_;
  std::vector<TableId> created_;
};

}  // namespace packmule::postgres
