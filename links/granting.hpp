// A first load, a new subscription and a changed publication are one thing: the difference between what a
// child holds and what it is owed, in a batch of its own at the end of a scan.
#pragma once

#include "links/audiences.hpp"
#include "links/workplace.hpp"

namespace packmule {

/// For each child whose holdings are not those that it is owed, those that it is.
std::map<LinkId, Holdings> holdings_due(const StoreReader& store, Catalog& catalog,
                                        const std::vector<Link>& links);

/// Writes a body for each of them.
Audiences write_differences(const Workplace& place, Catalog& catalog, Press& press, Snapshot& snapshot,
                            const std::map<LinkId, Holdings>& due);

/// Notes that the child holds these from this batch on.
void record_grant(StoreWriter& store, const Catalog& catalog, LinkId link, const Grant& grant);

}  // namespace packmule
