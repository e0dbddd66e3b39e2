#pragma once

#include <nlohmann/json.hpp>

#include "model/rows.hpp"

namespace packmule::cli {

using Json = nlohmann::ordered_json;

/// On one line, and all ASCII. Bytes of a name that are not UTF-8 are replaced.
std::string dump(const Json& json);

/// Exact. What JSON cannot hold becomes {"blob": HEX}, {"text": HEX} or {"real": "9e999"}.
Json json_of(Value value);
/// The values that are present, by column; or null for a row that does not exist.
Json json_of(Row row, const std::vector<std::string_view>& columns);

}  // namespace packmule::cli
