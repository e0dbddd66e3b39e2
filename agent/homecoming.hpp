// A folder that was restored together with its database shows nothing wrong until the peer speaks. But most
// ways of restoring make a new file. That proves nothing, since a site may also be moved, so it only hastens
// contact.
#pragma once

#include "agent/site.hpp"

namespace packmule {

/// Notes which file the queue is.
void record_home(StoreWriter& store, const std::filesystem::path& queue_folder);

/// If the queue is another file now, asks every peer for a receipt, and moves the key counters on.
void notice_homecoming(Site& site);

}  // namespace packmule
