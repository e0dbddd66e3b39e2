#pragma once

#include "databases/database.hpp"
#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// Throws unless it is one expression that only a change to rows can make true or false. Returns the tables
/// that its subqueries read.
std::vector<std::string> check_where(Connection& connection, const Shape& shape, const std::string& where);
/// The same for the condition of a join, which may read no other table.
void check_join(Connection& connection, const Shape& follower, const Shape& followed, const Joining& joining);

}  // namespace packmule::postgres
