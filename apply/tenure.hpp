#pragma once

#include <unordered_set>

#include "apply/past.hpp"
#include "model/packing.hpp"
#include "publications/member_index.hpp"

namespace packmule {

/// Which rows have been one child's, though the database no longer shows it. None of it is the child's word.
class Tenure {
 public:
  Tenure(const StoreReader& store, Catalog& catalog, const Shares& shares, Past& past)
      : store_(store), catalog_(catalog), shares_(shares), past_(past) {}

  /// Of the child's batch in hand.
  void set_base(BatchNumber base) { base_ = base; }
  /// Whether the row has left the child since the child wrote, by a batch or by a change not yet scanned.
  bool was_owned(const Table& table, Row row);
  /// The child has made the row, or changed it while it was its own, in this transaction.
  void vouch_for(const Table& table, Row row) { vouched_.insert(packed_key(table, row)); }
  /// Until `end_doubts`, the row proves nothing by its past, so that rows in a ring cannot vouch for each
  /// other.
  void doubt(Bytes packed_key) { doubted_.emplace(packed_key); }
  void end_doubts() { doubted_.clear(); }

 private:
  bool is_indexed(const Share& share, Row row) const;
  bool is_owned_by_own_values(const Share& share, Row row);

  const StoreReader& store_;
  Catalog& catalog_;
  const Shares& shares_;
  Past& past_;
  BatchNumber base_;
  std::unordered_set<std::string> vouched_;
  std::unordered_set<std::string> doubted_;
};

}  // namespace packmule
