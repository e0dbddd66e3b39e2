// SQLite will not drop a column that a trigger names. So around the application's own migration capture is
// lifted, and tells only which tables were written or rebuilt. The next scan puts it back, and sends those
// whole.
#pragma once

#include "agent/site.hpp"

namespace packmule {

/// Holds off every other command meanwhile. Capture is put back even if `migration` throws.
void migrate(Site& site, const std::function<void()>& migration);

/// From here to `end_migration`, passes wait.
void begin_migration(Site& site);
/// Returns whether one had been begun.
bool end_migration(Site& site);

}  // namespace packmule
