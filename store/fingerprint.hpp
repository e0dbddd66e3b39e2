#pragma once

#include "model/bytes.hpp"

namespace packmule {

/// The same in every version and on every machine, and hard to match on purpose.
uint64_t fingerprint(Bytes bytes);
/// A key of any length, made short enough for the store. It keeps its start.
std::string fit_key(std::string key);

}  // namespace packmule
