// An apply runs with triggers off, since what they wrote to replicated tables at the source arrives by the
// stream too. But their work on other tables, such as a search index, must be done here. So each such trigger
// gets a TEMP copy, which SQLite fires even so, without the statements that write to replicated tables.
#pragma once

#include <map>
#include <string>

#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

struct TriggerCopy {
  std::string name;
  std::string event;  ///< AFTER UPDATE OF a, b
  std::string rest;   ///< From WHEN on.

  std::string sql(const std::string& prefix, const std::string& table) const;
};

using TriggerCopies = std::vector<TriggerCopy>;

/// Replaces any earlier copies. Returns them by their table's name in lower case.
std::map<std::string, TriggerCopies> copy_user_triggers(Connection& connection, Capture& capture);

/// Runs a step during which no copy fires.
void unwatched(Connection& connection, const std::function<void()>& step);

}  // namespace packmule::sqlite
