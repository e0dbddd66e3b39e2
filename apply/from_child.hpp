// The parent decides. Each of a child's changes is checked for authority and merged with the locked row.
// Every key that it names goes into the log, changed or not, where the next scan finds which rows need
// settling.
#pragma once

#include "apply/applier.hpp"
#include "publications/catalog.hpp"

namespace packmule {

/// `shares` is all that the child may have written under, and `present` what it is owed now.
std::unique_ptr<Applier> make_parents_applier(const Bench& bench, const StoreReader& store, Catalog& catalog,
                                              const Shares& shares, const Shares& present);

}  // namespace packmule
