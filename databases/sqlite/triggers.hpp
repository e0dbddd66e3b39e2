// SQLite recycles its own log between two passes, so triggers keep an undo log: a row's image before each
// change. A row's net change is its first logged image against the row in a snapshot.
//
// That needs only that every row is logged before it first changes, and not that the entries are in any order
// or that each led to a change. So it stays exact under the user's own triggers, and under REPLACE, which
// deletes rows without firing anything: BEFORE triggers log every row that the new one might push out. The
// log has no constraint, so the application's conflict clause, which overrides a trigger's, changes nothing
// either.
#pragma once

#include <map>

#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

struct Trigger {
  std::string name;
  std::string sql;
};

/// The same names for any shape of one table.
std::vector<Trigger> capture_triggers(const Shape& shape);

/// They log only a gap, and SQLite lets a column that they name be dropped.
std::vector<Trigger> lifted_triggers(const Table& table);
/// The captured columns in order, as either kind of trigger names them, if there is one. SQLite keeps that up
/// to date as columns are renamed.
std::vector<std::string> columns_named_by(TableId table, const std::map<std::string, std::string>& triggers);

/// Throws if the table or its triggers need a function or a collation that only the application has. SQLite
/// finds a fault in a trigger only as it compiles a write, and that write must not be the application's.
void rehearse_triggers(const Shape& shape);

}  // namespace packmule::sqlite
