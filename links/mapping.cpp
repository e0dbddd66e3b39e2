#include "links/mapping.hpp"

namespace packmule {
namespace {

void widen(Rows& rows, const Mapping& mapping, size_t width) {
  Rows wide;
  wide.reset(width, rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < rows.width(); ++i) wide.edit(row)[mapping.columns[i]] = rows[row][i];
  }
  rows = std::move(wide);  // The bytes belong to the decoder.
}

}  // namespace

Mapping mapping_of(const Share& share) { return {share.table->id, share.table->id, share.sent, share.sent}; }

Mappings mappings_of(const Shares& shares) {
  Mappings mappings;
  for (const auto& [id, share] : shares) mappings[id] = mapping_of(share);
  return mappings;
}

Mapping mapping_of(const TableDefinition& theirs, const Table& ours) {
  Mapping mapping{theirs.table.id, ours.id, theirs.column_ids};
  bool are_alike = ours.dialect == theirs.table.dialect;
  for (size_t i = 0; i < theirs.column_ids.size(); ++i) {
    const Column& their_column = theirs.table.columns[i];
    const Column& column = ours.columns[mapping.columns.emplace_back(ours.find(their_column.name).value())];
    mapping.kinds.push_back(column.kind);
    // One SQLite table is provided for another only if it keeps every value as it is.
    are_alike = are_alike && (ours.dialect == Dialect::sqlite || column.type == their_column.type);
  }
  if (are_alike) mapping.kinds.clear();
  return mapping;
}

std::vector<Kind> childs_kinds(const ChangeChunk& chunk, const Mapping& mapping, const Table& table) {
  const auto& given = mapping.kinds.empty() ? chunk.kinds : mapping.kinds;
  std::vector<Kind> kinds(given.empty() ? 0 : table.width());
  for (size_t i = 0; i < given.size(); ++i) kinds[mapping.columns[i]] = given[i];
  return kinds;
}

void widen(ChangeChunk& chunk, const Mapping& mapping, const Table& table) {
  if (chunk.column_ids != mapping.column_ids || chunk.key_width != table.key_width) {
    malformed(fmt::format("change to {}: its columns are not those of the link", table.name));
  }
  if (mapping.columns.size() == table.width() && std::ranges::is_sorted(mapping.columns)) return;
  widen(chunk.changes.after, mapping, table.width());
  widen(chunk.changes.before, mapping, table.width());
}

}  // namespace packmule
