// Where membership depends on other rows, a row's old image does not tell whose it was. So the store has an
// index of the stakes that covered each row at the last scan.
//
// It must change together with the scan's batches, yet no transaction of the store may grow with the scan. So
// changes go to a journal, which counts for nothing until the scan is published, and is then folded in, in
// steps that can be repeated.
#pragma once

#include "publications/catalog.hpp"

namespace packmule {

/// In order. Some may be stakes that nobody holds any more.
void stakes_at_last_scan(const StoreReader& store, Bytes packed_key, std::vector<Stake>& stakes);

/// The changes that one scan makes to the index.
class IndexJournal {
 public:
  explicit IndexJournal(Store& store) : store_(store) {}

  void set(Bytes packed_key, const std::vector<Stake>& stakes);
  void clear(TableId table);
  /// In the transaction that publishes the scan.
  void publish(StoreWriter& store);

 private:
  void stage(StoreWriter& store);

  Store& store_;
  std::string held_;
  uint64_t parts_ = 0;
};

/// Must come between a scan and any reading of the index.
void fold_journal(Store& store);

/// Changes to tables that subqueries read may have gone unnoticed, until the next scan is published.
void doubt_subqueries(StoreWriter& store);
bool are_subqueries_in_doubt(const StoreReader& store);

}  // namespace packmule
