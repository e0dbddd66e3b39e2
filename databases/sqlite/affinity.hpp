#pragma once

#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// As `Transaction::convert`. A real becomes text with all its digits, where SQLite itself would keep 15.
void convert_rows(const Shape& shape, const Rows& rows, Rows& stored);

}  // namespace packmule::sqlite
