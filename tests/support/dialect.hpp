// The few things that a test cannot say to both engines in the same words.
#pragma once

#include "tests/support/sql.hpp"

namespace packmule::test {

/// For PostgreSQL, gives `INTEGER PRIMARY KEY`, `REAL` and `BLOB`, in capitals, the meaning that they have in
/// SQLite. The rest stays as it is.
std::string schema_for(Engine engine, std::string sql);

std::string blob_literal(Engine engine, std::string_view bytes);

/// Whether this connection's writes are checked against foreign keys, and set off their actions.
void obey_foreign_keys(Sql& connection, bool obeys);

/// Adds an ordinary trigger that runs a statement for each `new` row.
void after_insert(Sql& connection, const std::string& table, const std::string& statement);

/// The names of the application's tables, in order.
Lines table_names(Sql& connection);
/// The tables to which a table has a foreign key, in order.
Lines tables_referred_to(Sql& connection, const std::string& table);
/// All that the database defines, packmule's own objects included.
Lines definitions(Sql& connection);

}  // namespace packmule::test
