#pragma once

#include "publications/publication.hpp"
#include "store/store.hpp"

namespace packmule {

/// Captures what the site's publications need, what children still hold of earlier ones, what these need, and
/// nothing else.
void capture_for(Store& store, Database& database, std::vector<Publication> publications);

}  // namespace packmule
