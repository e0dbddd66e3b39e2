// An offer is a child's table as it stands, with no old values. A row is contested if the parent has changed
// it in a way that the child had not seen. That row stays, and is settled. Any other takes the offer's image
// or absence, as an ordinary change of the child's, so authority and constraints hold as they always do.
#pragma once

#include "apply/applier.hpp"
#include "apply/authority.hpp"

namespace packmule {

class Offer {
 public:
  Offer(const Bench& bench, const Share& share, Authority& authority, const Provenance& from)
      : bench_(bench), share_(share), table_(*share.table), authority_(authority), from_(from) {}

  /// Returns which of some offered rows are taken.
  std::vector<size_t> weigh(const Changes& offered, size_t first, const Rows& current);

 private:
  enum class Contest { none, unseen_row, changed_row };

  Contest contest_of(Row key);
  bool differs_in_sum(Row offered, Row current) const;
  bool blanks_a_value(Row offered, Row current) const;
  bool means_deletion(size_t index) const;

  const Bench& bench_;
  const Share& share_;
  const Table& table_;
  Authority& authority_;
  const Provenance& from_;
};

/// Adds the change that turns the row into the offered one.
void add_as_change(const Table& table, Change offered, Row current, Changes& changes);

}  // namespace packmule
