#pragma once

#include "publications/catalog.hpp"

namespace packmule {

/// Applies what lost a conflict after all, as this site's own change, which travels like any other. Throws if
/// the row cannot take it.
void restore_conflict(Transaction& transaction, const Catalog& catalog, const Conflict& conflict);

/// Throws if what was restored breaks a constraint.
void check_restored(Transaction& transaction);

}  // namespace packmule
