// The application's SQL, where the engines spell it differently or only one has it. Each string is one
// transaction.
#pragma once

#include <string>

#include "tests/support/sql.hpp"

namespace packmule::test::statements {

/// Columns with no type would be text in PostgreSQL, so only a fleet of SQLite alone may go without.
std::string schema(Engine engine, bool typed);
/// Counts the effects: an event that was applied twice shows in `audit`, even where the rows are equal.
std::string audit(Engine engine);

/// Each of these three first deletes any row that is in its way. `unique` is a number or NULL.
std::string take_unique(Engine engine, int item, int unique);
std::string replace_item(Engine engine, int item, int owner, int mark, const std::string& unique);
std::string replace_line(Engine engine, int line, int owner, int item);

std::string insert_item(int item, int owner, int mark, const std::string& unique);

/// For PostgreSQL: TRUNCATE, then put back the rows that meet a condition.
std::string refill(const std::string& table, const std::string& condition = "true");
/// The same, with the lines of the items that are put back.
std::string refill_items(const std::string& condition);
/// The same for all events, which does not count as their effect.
std::string refill_events();

}  // namespace packmule::test::statements
