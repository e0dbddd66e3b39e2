#pragma once

#include <map>

#include "messages/chunk.hpp"
#include "publications/catalog.hpp"

namespace packmule {

/// How one of this site's tables travels on a link. Both directions use the parent's ids.
struct Mapping {
  TableId sent_as;
  TableId table;
  std::vector<ColumnIndex> column_ids;
  std::vector<ColumnIndex> columns;  ///< Where each of them is in our rows.
  std::vector<Kind> kinds;           ///< At a child whose columns keep values otherwise than the parent's.

  static auto fields(auto& self) {
    return std::tie(self.sent_as, self.table, self.column_ids, self.columns, self.kinds);
  }
};

/// By `sent_as`.
using Mappings = std::map<TableId, Mapping>;

Mapping mapping_of(const Share& share);
Mappings mappings_of(const Shares& shares);
/// Columns match by name.
Mapping mapping_of(const TableDefinition& theirs, const Table& ours);

/// As `Provenance::kinds`, for a chunk that has been widened.
std::vector<Kind> childs_kinds(const ChangeChunk& chunk, const Mapping& mapping, const Table& table);
/// Gives a chunk's changes the columns of our table. Throws if it has other columns than the link shares.
void widen(ChangeChunk& chunk, const Mapping& mapping, const Table& table);

}  // namespace packmule
