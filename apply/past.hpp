// What an apply must know of this site's own recent changes. Each kind is indexed only when it is asked
// for, so a batch that crosses nothing pays nothing.
#pragma once

#include <functional>

#include "databases/database.hpp"
#include "store/sorter.hpp"

namespace packmule {

/// Any number of changes, found by their row.
class ChangeIndex {
 public:
  using Visit = std::function<void(BatchNumber, Change)>;

  explicit ChangeIndex(const std::filesystem::path& spill_folder) : sorter_(spill_folder, 16U << 20) {}

  /// All adding precedes all finding.
  void add(LinkId link, const Table& table, BatchNumber batch, Change change);
  /// The batch had the whole table, which counts as a settled row for every key.
  void add_whole(LinkId link, const Table& table, BatchNumber batch) { wholes_[{link, table.id}] = batch; }
  bool empty() const { return sorter_.empty(); }
  /// In the order that they were added, and then the last whole table.
  void find(LinkId link, const Table& table, Row row, const Visit& visit);

 private:
  Bytes key_for(LinkId link, const Table& table, Row row);

  Sorter sorter_;
  std::map<std::pair<LinkId, TableId>, BatchNumber> wholes_;
  std::string key_;
  std::string value_;
};

class Past {
 public:
  /// `read_sent` adds the changes of the link's batches that the peer's may not have seen, and `read_relayed`
  /// those that have been applied here.
  Past(Transaction& transaction, LinkId link, const std::filesystem::path& spill_folder,
       std::function<void(ChangeIndex&)> read_sent, std::function<void(ChangeIndex&)> read_relayed = {});

  /// The row's changes in the batches after `base`.
  void each_sent(const Table& table, Row row, BatchNumber base, const std::function<void(Change)>& visit);

  /// Takes in what others have committed since the log was read. Call it once the rows in question are
  /// locked.
  void catch_up();
  /// Whether the log has anything after the last scan, as of the first call to this or the next.
  bool has_unscanned();
  /// The row's net change since the last scan, with whole images, if it is in the log at all.
  void if_unscanned(const Table& table, Row row, const std::function<void(Change)>& visit);
  /// The same, if anybody but the peer has had a hand in it.
  void if_changed_by_others(const Table& table, Row row, const std::function<void(Change)>& visit);

  /// Whether a batch that was applied here has deleted the row. If the row was not here then, or had only
  /// just come, no batch of ours tells of that.
  bool was_erased_by_peer(const Table& table, Row row);

 private:
  Transaction& transaction_;
  LinkId link_;
  std::filesystem::path spill_folder_;
  std::function<void(ChangeIndex&)> read_sent_;
  std::function<void(ChangeIndex&)> read_relayed_;
  std::optional<ChangeIndex> sent_;
  std::optional<ChangeIndex> relayed_;
  std::optional<ChangeIndex> unscanned_;
};

}  // namespace packmule
