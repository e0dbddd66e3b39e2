#include "links/mapping.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace packmule {
namespace {

using Places = std::vector<std::optional<ColumnIndex>>;

void widen(Rows& rows, const Places& places, size_t width) {
  Rows wide;
  wide.reset(width, rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < rows.width(); ++i) {
      if (places[i]) wide.edit(row)[*places[i]] = rows[row][i];
    }
  }
  rows = std::move(wide);  // The bytes belong to the decoder.
}

}  // namespace

Mapping Mapping::only(const std::function<bool(size_t)>& passes) const {
  Mapping some{sent_as, table};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!passes(i)) continue;
    some.column_ids.push_back(column_ids[i]);
    some.columns.push_back(columns[i]);
    if (!kinds.empty()) some.kinds.push_back(kinds[i]);
  }
  return some;
}

Mapping mapping_of(const Share& share) {
  Mapping mapping{share.table->id, share.table->id, {}, share.sent};
  for (const ColumnIndex column : share.sent) mapping.column_ids.push_back(share.table->columns[column].id);
  return mapping;
}

Mapping mapping_of(const Binding& binding, const Table& ours) {
  Mapping mapping{binding.theirs.id, ours.id};
  bool are_alike = ours.dialect == binding.theirs.dialect;
  for (size_t i = 0; i < binding.own_ids.size(); ++i) {
    const auto place = ours.find(binding.own_ids[i]);
    if (!place) continue;
    const Column& theirs = binding.theirs.columns[i];
    mapping.column_ids.push_back(theirs.id);
    mapping.columns.push_back(*place);
    mapping.kinds.push_back(ours.columns[*place].kind);
    // One SQLite table is provided for another only if it keeps every value as it is.
    are_alike = are_alike && (ours.dialect == Dialect::sqlite || ours.columns[*place].type == theirs.type);
  }
  if (are_alike) mapping.kinds.clear();
  return mapping;
}

Mappings mappings_of(const Shares& shares) {
  Mappings mappings;
  for (const auto& [id, share] : shares) mappings[id] = mapping_of(share);
  return mappings;
}

Mappings mappings_of(const Bindings& bindings, const Catalog& catalog, BatchNumber as_of) {
  Mappings mappings;
  for (const auto& [id, binding] : bindings) {
    if (!binding.withdrawn || as_of < binding.withdrawn)
      mappings[id] = mapping_of(binding, *catalog.find(binding.table));
  }
  return mappings;
}

std::vector<Kind> widen(ChangeChunk& chunk, const Mapping& mapping, const Table& table) {
  const auto key_ids = [&](const std::vector<ColumnId>& ids) {
    return std::span(ids).first(table.key_width);
  };
  if (chunk.key_width != table.key_width ||
      !std::ranges::equal(key_ids(chunk.column_ids), key_ids(mapping.column_ids)))
    malformed(fmt::format("change to {}: its key is not that of the link", table.name));
  Places places;
  std::vector<Kind> kinds(mapping.kinds.empty() && chunk.kinds.empty() ? 0 : table.width());
  bool is_as_ours = chunk.column_ids.size() == table.width();
  for (size_t i = 0; i < chunk.column_ids.size(); ++i) {
    const bool is_in_place = i < mapping.column_ids.size() && mapping.column_ids[i] == chunk.column_ids[i];
    const auto at = is_in_place
                        ? i
                        : static_cast<size_t>(std::ranges::find(mapping.column_ids, chunk.column_ids[i]) -
                                              mapping.column_ids.begin());
    const bool is_shared = at < mapping.columns.size() && (at >= table.key_width || at == i);
    places.push_back(is_shared ? std::optional(mapping.columns[at]) : std::nullopt);
    if (is_shared && !kinds.empty())
      kinds[mapping.columns[at]] = mapping.kinds.empty() ? chunk.kinds[i] : mapping.kinds[at];
    is_as_ours = is_as_ours && places.back() == i;
  }
  if (!is_as_ours) {
    widen(chunk.changes.after, places, table.width());
    widen(chunk.changes.before, places, table.width());
  }
  return kinds;
}

}  // namespace packmule
