#pragma once

#include <cstdint>
#include <string>

namespace packmule::test {

struct Tally {
  size_t messages = 0;
  size_t kills = 0;
  size_t conflicts = 0;
};

/// Draws a fleet and its history from the seed, and checks the promises. Returns what broke, if anything did.
std::string simulate(uint64_t seed, Tally& tally);

}  // namespace packmule::test
