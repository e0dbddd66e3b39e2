#pragma once

#include "databases/database.hpp"
#include "databases/postgres/connection.hpp"

namespace packmule::postgres {

/// Creates each wanted index unless another serves, and drops those of ours that are no longer wanted.
void match_indexes(Connection& connection, const std::vector<WantedTable>& tables);

}  // namespace packmule::postgres
