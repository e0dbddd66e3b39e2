#pragma once

#include <string>

#include "databases/postgres/capture.hpp"

namespace packmule::postgres {

/// As `Transaction::run_script`, in the caller's transaction.
bool run_script(Connection& connection, Capture& capture, const std::string& sql);

}  // namespace packmule::postgres
