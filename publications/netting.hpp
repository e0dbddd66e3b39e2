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
  std::vector<Row> keys;
  Rows was;  ///< At the last scan.
  const Rows* now = nullptr;
  Rows last_logged;  ///< Only for a table that purges. Of a row that is gone, it is the image that was
                     ///< deleted.
  Rows between;
  std::vector<Stretch> all_stretches;
  std::vector<size_t> starts;

  size_t size() const { return keys.size(); }
  std::span<const Stretch> stretches(size_t row) const {
    return std::span(all_stretches).subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

/// Nets a log of any length in bounded memory.
class Netting {
 public:
  explicit Netting(const std::filesystem::path& spill_folder) : sorter_(spill_folder) {}

  void add(const LogEntry& entry);
  /// Table by table. `view` is where the log ends.
  void each(View& view, const std::function<void(const NetRows&)>& visit);

 private:
  std::map<TableId, Table> tables_;
  Sorter sorter_;
  const Table* last_table_ = nullptr;
  std::string key_;
  std::string value_;
};

}  // namespace packmule
