#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

/// As `Database::table_names` and `Database::describe`.
std::vector<std::string> list_tables(Connection& connection);
std::optional<Description> describe_table(Connection& connection, Capture& capture, std::string_view name);

}  // namespace packmule::sqlite
