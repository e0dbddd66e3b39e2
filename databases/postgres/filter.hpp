#pragma once

#include "databases/database.hpp"
#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// The server tries the criteria, over this connection.
std::unique_ptr<Filter> make_filter(Connection& connection, const Shape& shape, const Criteria& criteria);

}  // namespace packmule::postgres
