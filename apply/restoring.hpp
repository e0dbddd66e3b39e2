#pragma once

#include "publications/catalog.hpp"

namespace packmule {

/// Applies what lost a conflict after all, as this site's own change, which travels like any other. Throws if
/// the row cannot take it. `parent` is the conflict's link if that leads to the parent: a skipped change of
/// the parent's stays the parent's, which is asked for the row as it is now.
void restore_conflict(Transaction& transaction, const Catalog& catalog, const Conflict& conflict,
                      LinkId parent);

/// Throws if what was restored breaks a constraint.
void check_restored(Transaction& transaction);

}  // namespace packmule
