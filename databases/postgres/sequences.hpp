// A sequence counts on by itself, whatever keys arrive. So it stays in one block until that runs low.
#pragma once

#include "databases/postgres/schema.hpp"

namespace packmule::postgres {

/// A column or a sequence that is too narrow for key blocks.
struct Widening {
  std::string subject;  ///< For people.
  std::string sql;
};

/// The table's counted columns and their sequences, the other columns that those feed, and all that refer to
/// any of them.
std::vector<Widening> widenings_for(Connection& connection, const TableSchema& schema);
void widen(Connection& connection, const Widening& widening);
/// Why the table's sequences can have no key blocks, if they cannot.
std::string key_obstacle(Connection& connection, const TableSchema& schema);

int64_t read_counter(Connection& connection, const ColumnSchema& column);
int64_t highest_key(Connection& connection, const TableSchema& schema, const ColumnSchema& column);
/// Never lowers it, since the application may be taking keys meanwhile.
void raise_counter(Connection& connection, const ColumnSchema& column, int64_t counter);

}  // namespace packmule::postgres
