#pragma once

#include "tests/simulator/fleet.hpp"

namespace packmule::test::mishaps {

/// Gives an empty fleet a history with restores, clones, migrations or power cuts. Throws `Broken`.
void simulate(Fleet& fleet, uint64_t seed);

}  // namespace packmule::test::mishaps
