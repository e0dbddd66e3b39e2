#pragma once

#include "databases/database.hpp"

namespace packmule::postgres {

std::unique_ptr<Database> open(const std::string& address, const DatabaseOptions& options);

}  // namespace packmule::postgres
