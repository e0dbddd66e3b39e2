// The database has the truth of what was applied, and each scan brings the folder in line with it.
#pragma once

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {

/// Whether the database's position is the folder's, or one that the batches in the folder lead on to.
bool leads_to(const StoreReader& store, LinkId link, const Stream& stream, BatchId position);

/// For any other position.
void meet_strange_position(StoreWriter& store, LinkId link, Stream& stream, BatchId position);

/// Once the first batch of an epoch is applied, what waited from earlier ones is vouched for, or is a stray.
void note_applied(StoreWriter& store, const Link& link, Stream& stream, BatchId position, Time now);

}  // namespace packmule
