#include "links/scanned_log.hpp"

#include <utility>

namespace packmule {

void Segments::add(const LogEntry& entry) {
  if (std::exchange(last_commit_, entry.commit) != entry.commit) {
    if (room_ == 0 || entry.arrival.link) {
      ++segment_;
      room_ = entry.arrival.link ? 1 : most_commits_;
    }
    --room_;
  }
  netting.add(entry, segment_);
}

ScannedLog::ScannedLog(const std::filesystem::path& spill_folder, Snapshot& snapshot, const Catalog& catalog,
                       const std::vector<Link>& links)
    : whole(spill_folder) {
  for (const Link& link : links) {
    if (link.settings.group > 0) segments.try_emplace(link.settings.group, spill_folder, link.settings.group);
  }
  constexpr size_t updates_in_slice = 1U << 16;
  TableId last_table;
  uint64_t last_commit = 0;
  uint32_t slice = 0;
  size_t updates = 0;
  snapshot.read_log([&](const LogEntry& entry) {
    if (std::exchange(last_table, entry.table->id) != entry.table->id) touched.insert(last_table);
    if (std::exchange(last_commit, entry.commit) != entry.commit && updates >= updates_in_slice) {
      ++slice;
      updates = 0;
    }
    if (entry.before == Before::present) ++updates;
    if (!links.empty()) whole.add(entry, slice);
    if (entry.commit == 0 && !segments.empty()) segments.clear();
    for (auto& [group, cut] : segments) cut.add(entry);
    if (!entry.arrival.link) return;
    Heard& from = heard[entry.arrival.link];
    // A settled row is settled whether it crossed or not, and a write comes after the entry that names its
    // base.
    if (entry.arrival.settle || entry.after) return;
    from.earliest_base = std::min(from.earliest_base, entry.arrival.base);
    from.tables.insert(entry.table->id);
  });
  gaps = snapshot.gaps();
  for (const auto& [table, gap] : gaps) touched.insert(table);
  std::erase_if(gaps, [&](const auto& gap) { return catalog.find(gap.first) == nullptr; });
  is_empty = touched.empty() && !snapshot.passed_over_entries();
  if (!gaps.empty()) segments.clear();
  if (!gaps.empty() || !heard.empty()) whole.join_segments();
}

}  // namespace packmule
