#pragma once

#include "publications/publication.hpp"

namespace packmule {

/// Reads a publication's TOML. Adds a line to `faults` for each thing that is wrong in it, and returns the
/// rest.
Publication parse_definition(std::string name, std::string_view text, std::vector<std::string>& faults);

}  // namespace packmule
