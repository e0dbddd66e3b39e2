#pragma once

#include <string>

#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

/// As `Transaction::run_script`, in the caller's transaction. It leaves capture verified.
bool run_script(Connection& connection, Capture& capture, const std::string& sql);

}  // namespace packmule::sqlite
