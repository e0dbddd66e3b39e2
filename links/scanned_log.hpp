#pragma once

#include <set>

#include "delivery/link.hpp"
#include "messages/message.hpp"
#include "publications/catalog.hpp"
#include "publications/netting.hpp"

namespace packmule {

/// What the log shows of one child's own batches.
struct Heard {
  BatchNumber earliest_base = Place::never().batch;
  std::set<TableId> tables;
};

/// The log, cut into segments of a few transactions each. An apply is a segment by itself, so that nothing in
/// one segment crosses anything else in it.
class Segments {
 public:
  Segments(const std::filesystem::path& spill_folder, uint32_t most_commits)
      : netting(spill_folder), most_commits_(most_commits) {}

  void add(const LogEntry& entry);

  Netting netting;

 private:
  uint32_t most_commits_;
  uint32_t segment_ = 0;
  uint32_t room_ = 0;
  uint64_t last_commit_ = 0;
};

/// The log of one snapshot, read once for all links.
struct ScannedLog {
  ScannedLog(const std::filesystem::path& spill_folder, Snapshot& snapshot, const Catalog& catalog,
             const std::vector<Link>& links);

  /// Whether the link's changes are in `segments`.
  bool is_cut_for(const Link& link) const { return segments.contains(link.settings.group); }

  bool is_empty = true;
  /// Many updates are cut into slices of whole transactions, which PostgreSQL applies twice as fast: it can
  /// reuse the room of an old version only after a commit. Call `join_segments` if rows must be judged on the
  /// whole of the log.
  Netting whole;
  /// By a link's `group`. There are none if the log shows no commits, or has a gap, which has no place in it.
  std::map<uint32_t, Segments> segments;
  std::map<LinkId, Heard> heard;
  std::map<TableId, Gap> gaps;  ///< Of tables that have keys.
  std::set<TableId> touched;
};

}  // namespace packmule
