#pragma once

#include <string>
#include <vector>

#include "model/rows.hpp"
#include "model/world.hpp"

namespace packmule {

/// The stable names of what can go wrong between two changes.
namespace conflict_kind {
constexpr std::string_view insert_insert = "insert_insert";  ///< Both ends made a row with this key.
constexpr std::string_view update_update = "update_update";  ///< Both changed a column.
constexpr std::string_view update_delete = "update_delete";  ///< The child changed what the parent deleted.
constexpr std::string_view delete_update = "delete_update";  ///< The child deleted what the parent changed.
constexpr std::string_view refused = "refused";              ///< The change was not the child's to make.
constexpr std::string_view displaced = "displaced";  ///< A parent's row needed this one's unique value.
constexpr std::string_view skipped = "skipped";      ///< It broke a constraint, or needed a row that did.
constexpr std::string_view cascaded =
    "cascaded";  ///< A foreign key's action hit a row that the child had left alone.
/// The two ends' rows were compared, and this one gave way to the other's.
constexpr std::string_view replaced = "replaced";
/// It comes from before a restore, or from a copy of a site, and the row may hold its effect already.
constexpr std::string_view maybe_applied = "maybe_applied";
}  // namespace conflict_kind

/// An entry of the conflict log. It borrows all that it shows. Each row has its key, or does not exist.
struct Conflict {
  int64_t id = 0;
  Time time;
  std::string_view link;
  std::string_view table;
  std::string_view kind;
  std::vector<std::string_view> columns;
  size_t key_width = 0;
  Row old;   ///< What the loser had seen.
  Row lost;  ///< What the loser wrote.
  Row kept;  ///< What stands.

  /// The values that the change which lost was about.
  Row loser() const { return exists(lost) ? lost : old; }
};

}  // namespace packmule
