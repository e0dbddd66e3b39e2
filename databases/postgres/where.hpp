#pragma once

#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// In parentheses that a comment at its end cannot swallow.
std::string enclose(const std::string& where);
/// Throws unless it is one expression that only a change to the row can make true or false.
void check_where(Connection& connection, const Shape& shape, const std::string& where);

}  // namespace packmule::postgres
