#pragma once

#include "messages/chunk.hpp"
#include "publications/catalog.hpp"

namespace packmule {

/// How one of this site's tables travels on a link. Both directions use the parent's ids.
struct Mapping {
  TableId sent_as;
  TableId table;
  std::vector<ColumnId> column_ids;
  std::vector<ColumnIndex> columns;  ///< Where each of them is in our rows.
  std::vector<Kind> kinds;           ///< At a child whose columns keep values otherwise than the parent's.
};

/// By `sent_as`.
using Mappings = std::map<TableId, Mapping>;

/// What a child remembers of a table that its parent has defined.
struct Binding {
  Table theirs;
  TableId table;
  std::vector<ColumnId> own_ids;  ///< For each of their columns that travels.
  BatchNumber withdrawn;          ///< From this batch on, the table is no longer on the link.

  static auto fields(auto& self) { return std::tie(self.theirs, self.table, self.own_ids, self.withdrawn); }
};

/// By the parent's id.
using Bindings = std::map<TableId, Binding>;

/// Columns match by name.
Binding bind_table(const Table& theirs, const Table& ours);

Mapping mapping_of(const Share& share);
Mapping mapping_of(const Binding& binding, const Table& ours);
Mappings mappings_of(const Shares& shares);
/// Of the tables that were still on the link after this batch of the parent's.
Mappings mappings_of(const Bindings& bindings, const Catalog& catalog, BatchNumber as_of);

/// Gives a chunk's changes the columns of our table, and drops those that the link no longer has. Returns the
/// kinds for `Provenance`.
std::vector<Kind> widen(ChangeChunk& chunk, const Mapping& mapping, const Table& table);

}  // namespace packmule
