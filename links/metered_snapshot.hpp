#pragma once

#include "databases/database.hpp"
#include "model/world.hpp"

namespace packmule {

/// The same snapshot, which tells how far it is with the log and with each table that is read whole.
std::unique_ptr<Snapshot> metered(std::unique_ptr<Snapshot> snapshot, Database& database, Report& report);

}  // namespace packmule
