#pragma once

#include "publications/publication.hpp"

namespace packmule {

/// Checks a publication against the database, which it does not change. Adds a line to `faults` for each
/// thing that is wrong, and gives tables and columns their exact names. Returns how many rows each table's
/// WHERE passes.
std::vector<uint64_t> review(Publication& publication, Database& database, std::vector<std::string>& faults);

}  // namespace packmule
