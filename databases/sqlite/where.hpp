#pragma once

#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// A table with the same name and columns, which compares values as the real one does. It has no rowid, since
/// a row's image has none.
std::string stand_in_for(const Shape& shape);

/// A user's WHERE as one expression, whatever comment it ends in.
std::string enclose(const std::string& where);

/// Throws unless the WHERE is one expression whose value depends on the row alone.
void check_where(const Shape& shape, const std::string& where);

}  // namespace packmule::sqlite
