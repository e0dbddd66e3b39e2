#pragma once

#include <string>

namespace packmule::postgres {

bool is_address(std::string_view typed);
bool holds_password(const std::string& url);
/// Without its password, and with what the environment says of where the database is.
std::string lasting_address(const std::string& url);

}  // namespace packmule::postgres
