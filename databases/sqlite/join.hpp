#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/connection.hpp"
#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

std::unique_ptr<Join> make_join(Connection& connection, const Shape& follower, const Shape& followed,
                                const Joining& joining);

}  // namespace packmule::sqlite
