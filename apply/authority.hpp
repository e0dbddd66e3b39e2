#pragma once

#include "apply/tenure.hpp"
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
  Authority(Catalog& catalog, const Share& share, Tenure& tenure);

  /// Looks at rows as they are, and as a child's changes would leave them.
  void examine(const Rows& current, const Rows& proposed);
  /// For one of the rows last examined. What becomes of it may depend on rows that have yet to be written.
  Ownership ownership(size_t index);
  /// For one of the rows last examined, as it is.
  bool owns(size_t index) const { return before_.has(index, 0); }
  /// Now, or when the child wrote.
  bool owns(Row row);

  /// Says of each row whether it is the child's, or follows one that was. With `by_value_alone`, no WHERE
  /// counts.
  std::vector<bool> keeps(const Rows& rows, bool by_value_alone);

 private:
  bool changes_value(Row current, Row proposed) const;

  const Share& share_;
  Tenure& tenure_;
  Membership strict_;
  Membership lenient_;
  Membership by_value_alone_;
  const Rows* current_ = nullptr;
  const Rows* proposed_ = nullptr;
  Members before_;
  std::vector<bool> after_;
  std::vector<bool> after_by_value_;
};

}  // namespace packmule
