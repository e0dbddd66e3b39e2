#pragma once

#include "databases/database.hpp"
#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

enum class Locking { none, for_writing };

/// As `View::fetch`. A key that its column could not hold is not found.
void fetch_rows(Connection& connection, const Shape& shape, const Rows& keys, Locking locking,
                const std::function<void(size_t first, Rows& found)>& visit);
void read_whole_table(Connection& connection, const Shape& shape,
                      const std::function<void(const Rows&)>& visit);

}  // namespace packmule::postgres
