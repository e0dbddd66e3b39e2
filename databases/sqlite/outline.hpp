// Tables on their way to another engine, and from one.
#pragma once

#include "databases/sqlite/connection.hpp"
#include "databases/sqlite/shape.hpp"
#include "model/definition.hpp"

namespace packmule::sqlite {

/// SQLite does not hold a column to its declared type, so the first rows have a say in each kind.
Outline make_outline(Connection& connection, const Shape& shape, const std::vector<ColumnIndex>& columns,
                     const std::vector<ForeignKey>& foreign_keys);

/// As ADD COLUMN can take it, for a table that has rows.
std::string added_column(const TableDefinition& definition, size_t index);
Blueprint blueprint_from_outline(const TableDefinition& definition);

}  // namespace packmule::sqlite
