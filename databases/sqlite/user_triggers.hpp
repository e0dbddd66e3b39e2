// An apply runs with triggers off, since what they wrote to replicated tables at the source arrives by the
// stream too. But their work on other tables, such as a search index, must be done here. So each such trigger
// gets a TEMP copy, which SQLite fires even so, without the statements that write to replicated tables.
#pragma once

#include <set>
#include <string>

#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

/// Replaces any earlier copies. Returns the tables that have one, in lower case.
std::set<std::string> copy_user_triggers(Connection& connection, Capture& capture);

}  // namespace packmule::sqlite
