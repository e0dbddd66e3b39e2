#pragma once

#include "links/body_writer.hpp"
#include "links/column_watch.hpp"

namespace packmule {

/// Turns one scan into batches for the parent: every change to its tables that did not come from it.
class Upward {
 public:
  Upward(Press& press, LinkId parent, const Mappings& provided, const std::map<TableId, Gap>& gaps,
         ColumnWatch& watch);

  void route(const NetRows& net);
  /// Of the tables that have gaps.
  bool has_offers(const Catalog& catalog) const;
  void write_offers(const Catalog& catalog, Snapshot& snapshot);

  /// Ends the last body.
  const std::vector<StagedBody>& finish();

 private:
  bool offers(const Table& table) const;
  void offer(const Table& table, Gap gap, Snapshot& snapshot);

  LinkId parent_;
  std::map<TableId, Mapping> by_our_id_;
  BodyWriter body_;
  const std::map<TableId, Gap>& gaps_;
  ColumnWatch& watch_;
  uint32_t segment_ = 0;
  TableId table_;
  std::vector<Owed> owed_;
  std::map<TableId, Rows> overwritten_;  // In the tables that are offered.
};

}  // namespace packmule
