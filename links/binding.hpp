#pragma once

#include <map>

#include "databases/database.hpp"

namespace packmule {

/// What a child remembers of a table that its parent has defined. Columns first match by name, and then stay
/// bound whatever either end renames.
struct Binding {
  Table theirs;
  TableId table;
  std::vector<ColumnId> own_ids;  ///< For each of their columns that travels. One that we do not have waits.
  BatchNumber withdrawn;          ///< From this batch on, the table is no longer on the link.
  std::vector<ColumnId> once_bound;     ///< Ours whose values came from a column that has left the link.
  std::vector<ColumnId> written_since;  ///< Those of them that the application has written to since.
  std::vector<ColumnId>
      brought;  ///< Ours that a definition has added, perhaps ahead of the application's migration.

  /// Our stored column of this name, unless it is bound.
  std::optional<ColumnIndex> unbound(const Table& ours, std::string_view name) const;
  /// Ours for one of the parent's columns, if it is bound.
  std::optional<ColumnIndex> own_column(const Table& ours, ColumnId their_id) const;
  /// A later definition, with our name for each column that is bound.
  Table in_own_names(Table later, const Table& ours) const;
  /// What a later definition does to the table.
  Provided changes_for(const Table& later, const Table& ours) const;

  static auto fields(auto& self) {
    return std::tie(self.theirs, self.table, self.own_ids, self.withdrawn, self.once_bound,
                    self.written_since, self.brought);
  }
};

/// By the parent's id.
using Bindings = std::map<TableId, Binding>;

Binding bind_table(const Table& theirs, const Table& ours);
/// For a later definition, once `ours` has been fitted to it. A column that we had before, unbound, waits.
Binding bind_again(const Binding& earlier, const Table& ours_before, const Table& theirs, const Table& ours);

}  // namespace packmule
