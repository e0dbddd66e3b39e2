// What the table would make of rows, found out without writing them.
#pragma once

#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// As `Transaction::convert`.
void convert_rows(Connection& connection, const Shape& shape, const Rows& rows, Rows& stored);
/// As `Transaction::complete`. A value from a sequence is NULL.
void complete_rows(Connection& connection, const Shape& shape, Rows& rows);

}  // namespace packmule::postgres
