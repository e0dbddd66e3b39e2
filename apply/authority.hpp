#pragma once

#include "apply/past.hpp"
#include "publications/membership.hpp"

namespace packmule {

/// What the parent knows of a row that a child's change names. None of it is the child's word.
struct Ownership {
  bool exists = false;
  bool owned = false;          ///< It belongs to the child, or did when the child wrote.
  bool owned_after = false;    ///< It would belong to the child after the change.
  bool changes_hands = false;  ///< The change would give it to another subscribe-by value.
};

/// Whether the change was the child's to make. If so, it may still conflict.
constexpr bool is_permitted(const Terms& terms, Action action, const Ownership& row) {
  if (action == Action::ask) return true;
  if (terms.direction == Direction::down) return false;
  if (!row.exists) return action != Action::insert || row.owned_after || terms.handover;
  return row.owned && (terms.handover || !row.changes_hands);
}

/// Works out whose rows are, for one child and one table.
class Authority {
 public:
  Authority(Catalog& catalog, const Share& share, Past& past);

  /// Looks at rows as they are, and as a child's changes would leave them.
  void examine(const Rows& current, const Rows& proposed);
  /// For one of the rows last examined.
  Ownership ownership(size_t index, BatchNumber base);
  /// For one of the rows last examined, as it is.
  bool owns(size_t index) const;
  bool owns(Row row);

 private:
  bool was_owned(Row row, BatchNumber base);
  bool changes_value(Row current, Row proposed) const;

  const Share& share_;
  Past& past_;
  Membership membership_;
  const Rows* current_ = nullptr;
  const Rows* proposed_ = nullptr;
  Members before_;
  Members after_;
};

}  // namespace packmule
