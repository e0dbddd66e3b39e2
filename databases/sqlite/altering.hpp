// Changes to the columns of a table that packmule created. Its triggers must be off it meanwhile.
#pragma once

#include "databases/sqlite/connection.hpp"
#include "model/definition.hpp"

namespace packmule::sqlite {

/// Any that the definition has, and the table lacks.
void add_columns(Connection& connection, const TableDefinition& definition);
/// SQLite's own way fails on most constraints, so the table is rebuilt, less whatever speaks of those
/// columns.
void drop_columns(Connection& connection, const Table& table, const std::vector<std::string>& columns);
/// Those that the definition no longer has, likewise.
void drop_foreign_keys(Connection& connection, const TableDefinition& definition);

}  // namespace packmule::sqlite
