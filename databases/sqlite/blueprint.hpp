// A child's table is the parent's own CREATE statement, less whatever speaks of what the child does not get.
// Cutting the text keeps all that no PRAGMA tells: checks, conflict clauses, deferred keys, names of
// constraints.
#pragma once

#include "databases/sqlite/shape.hpp"
#include "model/definition.hpp"

namespace packmule::sqlite {

Blueprint make_blueprint(const Shape& shape, const std::vector<ColumnIndex>& columns,
                         const std::vector<ForeignKey>& foreign_keys);

/// Runs one of a blueprint's statements, if it creates a table or an index and does nothing else.
void build(Connection& connection, const std::string& statement);

/// Attaches the nameless database that loose copies live in. In the TEMP one they could have no triggers that
/// fire while triggers are off. Call it once, outside any transaction.
void attach_scratch(Connection& connection);

/// Creates, if it is missing, a temporary table that stores, defaults and generates values as the table does,
/// but has no constraint and no trigger. Returns its name.
std::string make_loose_copy(Connection& connection, const Shape& shape, std::string_view purpose);

}  // namespace packmule::sqlite
