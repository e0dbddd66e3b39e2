#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

std::unique_ptr<Snapshot> open_snapshot(Connection& connection, Capture& capture, Token last_scan);
std::unique_ptr<Transaction> open_transaction(Connection& connection, Capture& capture, Token last_scan);

}  // namespace packmule::sqlite
