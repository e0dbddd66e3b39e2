#pragma once

#include "apply/past.hpp"
#include "publications/catalog.hpp"

namespace packmule {

/// Adds to an index, under `link`, the keys in the kept batches that have been applied from any link, unless
/// that is `link` and leads to the parent.
void index_relayed(const StoreReader& store, Ledger& ledger, Catalog& catalog, LinkId link,
                   ChangeIndex& index);

}  // namespace packmule
