// Tables on their way to another engine, and from one.
#pragma once

#include "databases/postgres/shape.hpp"
#include "model/definition.hpp"

namespace packmule::postgres {

Outline make_outline(Connection& connection, const Shape& shape, const std::vector<ColumnIndex>& columns,
                     const std::vector<ForeignKey>& foreign_keys);

Blueprint blueprint_from_outline(const TableDefinition& definition);

}  // namespace packmule::postgres
