#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/connection.hpp"

namespace packmule::sqlite {

/// Creates each wanted index unless another serves, and drops those of ours that are no longer wanted.
void match_indexes(Connection& connection, const std::vector<WantedTable>& tables);

}  // namespace packmule::sqlite
