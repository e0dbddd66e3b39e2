#pragma once

#include "model/bytes.hpp"

namespace packmule {

/// The same in every version and on every machine, and hard to match on purpose.
uint64_t fingerprint(Bytes bytes);
/// Quicker, and hard to match for one who does not know the seed.
uint64_t seeded_hash(Bytes bytes, uint64_t seed);

/// A key of any length, made short enough for the store. It keeps its start.
std::string fit_key(std::string key);

}  // namespace packmule
