// What must hold once a fleet has recovered. Each check throws `Broken`.
#pragma once

#include "tests/simulator/mishaps/depot.hpp"

namespace packmule::test::mishaps {

void check_convergence(Fleet& fleet, const Depot& depot);
size_t count_epochs(Fleet& fleet);
/// Asks every parent to verify, and drains the fleet.
void check_verification_finds_nothing(Fleet& fleet);
/// Lets `keep` pass, and drains the fleet.
void check_shelves_empty(Fleet& fleet, Duration keep);

}  // namespace packmule::test::mishaps
