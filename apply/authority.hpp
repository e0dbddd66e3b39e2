#pragma once

#include "model/changes.hpp"
#include "publications/publication.hpp"

namespace packmule {

/// What the parent knows of a row that a child's change names. None of it is the child's word.
struct Ownership {
  bool exists = false;
  bool owned = false;          ///< It belongs to the child, or did when the child wrote.
  bool owned_after = false;    ///< It would belong to the child after the change.
  bool changes_hands = false;  ///< The change would give it to another subscribe-by value.
};

/// Whether the change was the child's to make. If so, it may still conflict.
constexpr bool is_permitted(Direction direction, Action action, const Ownership& row) {
  if (action == Action::ask) return true;
  if (direction == Direction::down) return false;
  if (action == Action::insert && !row.exists) return row.owned_after;
  return !row.exists || (row.owned && !row.changes_hands);
}

}  // namespace packmule
