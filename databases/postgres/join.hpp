#pragma once

#include "databases/database.hpp"
#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// It works only while the connection has a transaction open.
std::unique_ptr<Join> make_join(Connection& connection, const Shape& follower, const Shape& followed,
                                const Joining& joining);

}  // namespace packmule::postgres
