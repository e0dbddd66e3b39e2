#pragma once

#include "agent/site.hpp"
#include "publications/review.hpp"

namespace packmule {

/// Checks a publication, and gives its tables and columns their exact names. Throws with every fault at once,
/// those already found too.
std::vector<Finding> vet_publication(Site& site, Publication& publication, std::vector<std::string> faults,
                                     bool may_widen = false);

struct Movement {
  SiteName child;
  std::string table;
  uint64_t gained = 0;
  uint64_t lost = 0;
};

/// What each subscriber would gain and lose by a publication that has been vetted.
std::vector<Movement> rehearse_publication(Site& site, const Publication& publication);
/// For a publication that has been vetted, under the same work lock.
void store_publication(Site& site, const Publication& publication);
/// Captures what the publications need, and the editions that children may still write under, and no more.
void match_capture(Site& site);

}  // namespace packmule
