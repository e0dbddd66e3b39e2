#pragma once

#include "links/binding.hpp"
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

  /// With those of its columns that pass, by their place in it.
  Mapping only(const std::function<bool(size_t)>& passes) const;
};

/// By `sent_as`.
using Mappings = std::map<TableId, Mapping>;

Mapping mapping_of(const Share& share);
Mapping mapping_of(const Binding& binding, const Table& ours);
Mappings mappings_of(const Shares& shares);
/// Of the tables that were still on the link after this batch of the parent's.
Mappings mappings_of(const Bindings& bindings, const Catalog& catalog, BatchNumber as_of);

/// Gives a chunk's changes the columns of our table, and drops those that the link no longer has. Returns the
/// kinds for `Provenance`.
std::vector<Kind> widen(ChangeChunk& chunk, const Mapping& mapping, const Table& table);

}  // namespace packmule
