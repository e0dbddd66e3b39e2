// Tables on their way to another engine, and from one.
#pragma once

#include "databases/postgres/shape.hpp"
#include "model/definition.hpp"

namespace packmule::postgres {

Outline make_outline(Connection& connection, const Shape& shape, const std::vector<ColumnIndex>& columns,
                     const std::vector<ForeignKey>& foreign_keys);

/// As ADD COLUMN can take it, for a table that has rows.
std::string added_column(const TableDefinition& definition, size_t index);
Blueprint blueprint_from_outline(const TableDefinition& definition);

}  // namespace packmule::postgres
