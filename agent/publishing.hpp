#pragma once

#include "agent/site.hpp"
#include "publications/review.hpp"

namespace packmule {

/// Checks a publication, and gives its tables and columns their exact names. Throws with every fault at once,
/// those already found too.
std::vector<Finding> vet_publication(Site& site, Publication& publication, std::vector<std::string> faults,
                                     bool may_widen = false);

/// For a publication that has been vetted, under the same work lock.
void store_publication(Site& site, const Publication& publication);

}  // namespace packmule
