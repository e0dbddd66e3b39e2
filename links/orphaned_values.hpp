#pragma once

#include "apply/applier.hpp"
#include "links/mapping.hpp"

namespace packmule {

/// A rebuild that renames a column looks like one that drops it and adds another. So where the table has both
/// lost and gained a column since the child wrote a chunk, the values for the lost one go to the conflict
/// log.
void log_orphaned_values(const Bench& bench, const Table& table, const Mapping& mapping,
                         const ChangeChunk& chunk);

}  // namespace packmule
