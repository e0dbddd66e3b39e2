// A row's net change is its first logged image against the row as it is now. But origins must stay apart, or
// a child would get its own change back. So a row's history is cut into stretches of one origin, and each is
// netted up to the first image of the next.
#pragma once

#include <map>

#include "databases/database.hpp"
#include "store/sorter.hpp"

namespace packmule {

/// The net change that one origin made to a row before another touched it. It may be no change at all.
struct Stretch {
  Arrival arrival;  ///< With the earliest base, and `settle` if any entry asked for it.
  Row before;
  Row after;
};

/// Some rows of one table, in the order of their keys.
struct NetRows {
  const Table* table = nullptr;
  uint32_t segment = 0;
  std::vector<Row> keys;
  Rows was;  ///< At the last scan.
  const Rows* now = nullptr;
  Rows last_logged;  ///< Only for a table that purges. Of a row that is gone, it is the image that was
                     ///< deleted.
  Rows between;
  std::vector<Stretch> all_stretches;
  std::vector<size_t> starts;
  uint64_t entries_read = 0;  ///< Of the log, so far.
  uint64_t entries_in_all = 0;

  size_t size() const { return keys.size(); }
  std::span<const Stretch> stretches(size_t row) const {
    return std::span(all_stretches).subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

/// Nets a log of any length in bounded memory.
class Netting {
 public:
  explicit Netting(const std::filesystem::path& spill_folder)
      : spill_folder_(spill_folder), sorter_(std::make_unique<Sorter>(spill_folder)) {}

  /// A log that shows its commits may be cut into segments, each of which is netted by itself.
  void add(const LogEntry& entry, uint32_t segment = 0);
  void join_segments();
  /// For a log that is not cut, once all has been added.
  bool has(Bytes packed_key);
  /// Segment by segment, and table by table. `view` is where the log ends.
  void each(View& view, const std::function<void(const NetRows&)>& visit);

 private:
  std::map<TableId, Table> tables_;
  std::filesystem::path spill_folder_;
  std::unique_ptr<Sorter> sorter_;
  size_t segment_bytes_ = 0;
  bool is_cut_ = false;
  uint64_t entries_ = 0;
  const Table* last_table_ = nullptr;
  std::string key_;
  std::string value_;
  std::vector<Value> changed_;
  std::string packed_change_;
};

}  // namespace packmule
