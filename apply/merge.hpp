// Rule 2 of docs/architecture.md: edits to different columns merge, and otherwise the parent's state stays.
// The parent judges a child's change by it, and a child replays its own later changes on a settled row by it,
// so both come to the same row.
#pragma once

#include "model/changes.hpp"
#include "model/conflict.hpp"

namespace packmule {

/// Applies to `row` as much of a child's change as wins. Returns the kind of conflict if any of it lost, else
/// nothing. Columns that are absent from an existing `row` are unknown, and are neither compared nor set.
std::string_view merge(std::span<Value> row, Change change, size_t key_width);

}  // namespace packmule
