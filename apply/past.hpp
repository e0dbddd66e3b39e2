// What an apply must know of this site's own recent changes. Both kinds are indexed only when they are asked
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
  bool empty() const { return sorter_.empty(); }
  /// In the order that they were added.
  void find(LinkId link, const Table& table, Row row, const Visit& visit);

 private:
  Bytes key_for(LinkId link, const Table& table, Row row);

  Sorter sorter_;
  std::string key_;
  std::string value_;
};

class Past {
 public:
  /// `read_sent` adds the changes of the link's batches that the peer's may not have seen.
  Past(Transaction& transaction, LinkId link, const std::filesystem::path& spill_folder,
       std::function<void(ChangeIndex&)> read_sent);

  /// The row's changes in the batches after `base`.
  void each_sent(const Table& table, Row row, BatchNumber base, const std::function<void(Change)>& visit);

  /// Whether the log has anything after the last scan, as of the first call to this or the next.
  bool has_unscanned();
  /// The row's net change since the last scan, with whole images, if it is in the log at all.
  void if_unscanned(const Table& table, Row row, const std::function<void(Change)>& visit);

 private:
  Transaction& transaction_;
  LinkId link_;
  std::filesystem::path spill_folder_;
  std::function<void(ChangeIndex&)> read_sent_;
  std::optional<ChangeIndex> sent_;
  std::optional<ChangeIndex> unscanned_;
};

}  // namespace packmule
