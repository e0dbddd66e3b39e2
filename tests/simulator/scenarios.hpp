#pragma once

#include <cstdint>
#include <string>

#include "tests/simulator/tally.hpp"

namespace packmule::test {

/// From this seed on, each site's engine is drawn. Below it, all are SQLite.
constexpr uint64_t first_mixed_seed = 1'000'001;
/// From this seed on, and from a million more among the mixed ones, the business is that of relations/.
constexpr uint64_t first_related_seed = 500'001;
/// And from this one on, that of mishaps/.
constexpr uint64_t first_mishap_seed = 750'001;

/// Draws a fleet and its history from the seed, and checks the promises. Returns what broke, if anything did.
std::string simulate(uint64_t seed, Tally& tally);

}  // namespace packmule::test
