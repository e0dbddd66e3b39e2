#pragma once

#include "databases/database.hpp"

namespace packmule::sqlite {

std::unique_ptr<Database> open(const std::string& path, const DatabaseOptions& options);

}  // namespace packmule::sqlite
