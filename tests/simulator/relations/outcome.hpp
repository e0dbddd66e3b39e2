// What must hold once a fleet has been drained. Each throws `Broken`.
#pragma once

#include "tests/simulator/relations/firm.hpp"
#include "tests/simulator/relations/management.hpp"

namespace packmule::test::related {

/// Each child has what it is owed, each write is kept or logged, and the root has lost no row to a move.
void check_outcome(Fleet& fleet, const Firm& firm, const Management& management, const Stock& first_stock);

void check_nothing_was_refused(Member& child);

}  // namespace packmule::test::related
