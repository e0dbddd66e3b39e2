// A WHERE must mean for a logged image just what it means for a row in the table. So the images are shown to
// SQLite as a virtual table whose columns have the same affinities and collations, and SQLite does the rest.
#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/connection.hpp"
#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

std::unique_ptr<Filter> make_filter(Connection& connection, const Shape& shape, const Criteria& criteria);

}  // namespace packmule::sqlite
