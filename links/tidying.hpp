#pragma once

#include "delivery/link.hpp"
#include "links/workplace.hpp"

namespace packmule {

/// Frees what the links and the list of scans no longer need. Costs no sync if there is nothing.
void tidy_links(const Workplace& place, StoreWriter& store, const std::vector<Link>& links);

}  // namespace packmule
