// The promises of docs/architecture.md, as checks. Each throws `Broken`.
#pragma once

#include "tests/simulator/business.hpp"

namespace packmule::test {

/// From now on, checks at every look that a site sees whole transactions only, and that no message gives a
/// child a row or a key that is not its own.
void watch(Fleet& fleet);

/// For a fleet that has been drained.
void check_outcome(Fleet& fleet, const Business& business);
void check_nothing_is_left(Member& at);

size_t count_conflicts(Fleet& fleet);
BatchNumber batches_made(Member& from, const Member& to);

}  // namespace packmule::test
