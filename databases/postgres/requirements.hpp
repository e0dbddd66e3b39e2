#pragma once

#include "databases/postgres/connection.hpp"

namespace packmule::postgres {

/// Throws, with the statement that mends each, if the server's settings or the role's privileges fall short.
void check_requirements(Connection& connection, bool needs_new_slot);

}  // namespace packmule::postgres
