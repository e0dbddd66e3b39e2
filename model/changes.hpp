#pragma once

#include <vector>

#include "model/rows.hpp"

namespace packmule {

enum class Action : uint8_t {
  insert,           ///< The whole row. At a child it replaces a row with the same key.
  update,           ///< The key, and the columns that changed.
  erase,            ///< The row was deleted.
  removal,          ///< Down only: the row has left the subscription.
  settled,          ///< Down only: the whole row, as the parent's last word on it.
  settled_absence,  ///< Down only: the parent's last word is that the child has no such row.
  ask,              ///< Up only: the child wants this row settled.
  last = ask
};

constexpr bool takes_row_away(Action action) {
  return action == Action::erase || action == Action::removal || action == Action::settled_absence;
}
constexpr bool settles(Action action) {
  return action == Action::settled || action == Action::settled_absence;
}

/// Why a table travels whole, as it is, and not as its changes.
enum class Gap : uint8_t {
  emptied,  ///< Rows were deleted all at once, and the log does not name them.
  unseen,   ///< It may have changed in any way.
  last = unseen
};

struct Change {
  Action action;
  Row after;   ///< Always has the key.
  Row before;  ///< Up only: the old values of what changed, without the key.
};

/// Changes to one table, in the order of their keys.
struct Changes {
  std::vector<Action> actions;
  Rows after;
  Rows before;  ///< A row for each change on the way up, and none on the way down.

  size_t size() const { return actions.size(); }
  Change operator[](size_t i) const { return {actions[i], after[i], before.empty() ? Row() : before[i]}; }
  size_t memory() const { return after.memory() + before.memory(); }

  /// Adds a change with every value absent.
  std::span<Value> add(Action action) {
    actions.push_back(action);
    return after.add();
  }
  /// Adds a change whose values stay where they are.
  void add_borrowed(Change change) {
    std::ranges::copy(change.after, add(change.action).begin());
    if (!change.before.empty()) std::ranges::copy(change.before, before.add().begin());
  }

  void reset(size_t width) {
    actions.clear();
    after.reset(width);
    before.reset(width);
  }
};

}  // namespace packmule
