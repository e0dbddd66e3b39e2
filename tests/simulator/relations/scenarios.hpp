#pragma once

#include "tests/simulator/fleet.hpp"

namespace packmule::test::related {

/// Gives an empty fleet rows that follow others, and a history. Throws `Broken`.
void simulate(Fleet& fleet, uint64_t seed);

}  // namespace packmule::test::related
