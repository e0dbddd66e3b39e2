// SQLite gives a new row the key after the highest in the table, unless the table has AUTOINCREMENT, in which
// case it also heeds sqlite_sequence, which we can raise. That word changes nothing of how rows are stored,
// so it is added to the table's CREATE statement in place, and no row, index, trigger, view or foreign key is
// touched.
#pragma once

#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

bool has_autoincrement(const TableSchema& schema);
/// For tables that are keyed by their rowid. Remembers each statement as it was.
void add_autoincrement(Connection& connection, const std::vector<TableSchema>& schemas);
/// Puts back each statement that is still as `add_autoincrement` left it.
void remove_autoincrements(Connection& connection);

int64_t highest_key(Connection& connection, const Table& table);
void set_key_counter(Connection& connection, const Table& table, int64_t counter);

}  // namespace packmule::sqlite
