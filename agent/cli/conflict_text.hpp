#pragma once

#include <functional>

#include "databases/database.hpp"

namespace packmule::cli {

/// The whole conflict log as a JSON array, given to `write` piece by piece. Returns how many entries it has.
size_t write_conflicts_as_json(Database& database, const std::function<void(std::string_view)>& write);

/// The values that are present: "qty = 2, note = 'x'".
std::string show_values(Row row, const std::vector<std::string_view>& columns, size_t from, size_t to);

}  // namespace packmule::cli
