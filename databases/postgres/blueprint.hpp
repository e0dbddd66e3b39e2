// A child's table is put together from the parent's catalog, less whatever speaks of what the child does not
// get.
#pragma once

#include "databases/postgres/shape.hpp"
#include "model/definition.hpp"

namespace packmule::postgres {

Blueprint make_blueprint(Connection& connection, const Shape& shape, const std::vector<ColumnIndex>& columns,
                         const std::vector<ForeignKey>& foreign_keys);

}  // namespace packmule::postgres
