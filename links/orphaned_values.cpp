#include "links/orphaned_values.hpp"

namespace packmule {

void log_orphaned_values(const Bench& bench, const Table& table, const Mapping& mapping,
                         const ChangeChunk& chunk) {
  const auto is_in_chunk = [&](ColumnId id) { return std::ranges::contains(chunk.column_ids, id); };
  if (chunk.key_width != table.key_width || chunk.column_ids == mapping.column_ids ||
      std::ranges::all_of(mapping.column_ids, is_in_chunk))
    return;
  Conflict conflict{.time = bench.now,
                    .link = bench.peer.text(),
                    .table = table.name,
                    .kind = conflict_kind::skipped,
                    .key_width = table.key_width};
  std::vector<size_t> places;
  for (size_t i = 0; i < chunk.column_ids.size(); ++i) {
    if (i >= table.key_width && table.find(chunk.column_ids[i])) continue;
    places.push_back(i);
    conflict.columns.push_back(i < table.key_width ? std::string_view(table.columns[i].name)
                                                   : "(dropped or renamed)");
  }
  std::vector<Value> lost(places.size());
  std::vector<Value> kept(places.size(), Value::null());
  for (size_t row = 0; row < chunk.changes.size(); ++row) {
    const Change change = chunk.changes[row];
    std::ranges::transform(places, lost.begin(), [&](size_t i) { return change.after[i]; });
    const auto is_written = [&](Value value) {
      return change.action == Action::update ? value.present() : value.type() > Type::null;
    };
    std::ranges::copy(table.key(change.after), kept.begin());
    conflict.lost = lost;
    conflict.kept = kept;
    if (std::ranges::any_of(conflict.lost.subspan(table.key_width), is_written))
      bench.transaction.add_conflict(conflict);
  }
}

}  // namespace packmule
