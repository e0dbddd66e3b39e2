// Rule 2 of docs/architecture.md: edits to different columns merge, and on one column the publication's rule
// decides. The parent judges a child's change by it, and a child replays its own later changes on a settled
// row by it, so both come to the same row.
#pragma once

#include "model/changes.hpp"
#include "model/conflict.hpp"
#include "model/table.hpp"

namespace packmule {

/// Applies to `row` as much of a child's change as wins. If any value loses, on either side, returns the kind
/// of conflict. Columns that are absent from an existing `row` are unknown, and are neither compared nor set.
/// `keeper` holds the bytes of sums.
std::string_view merge(std::span<Value> row, Change change, const Table& table, const Rules& rules,
                       Arena& keeper);

/// `current` and the difference from `old` to `now`, if they are numbers and the sum fits. NULL counts as 0,
/// except as the new value. It is exactly `now` if nothing else has changed, so that reals do not drift.
std::optional<Value> add_difference(Value current, Value old, Value now, Kind kind, Arena& keeper);

}  // namespace packmule
