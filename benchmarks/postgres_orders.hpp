// The table of orders and its edits, in PostgreSQL.
#pragma once

#include "benchmarks/orders.hpp"

namespace packmule::bench {

/// So many orders, and an index on their customer.
void create_postgres_orders(Sql database, int64_t rows);

/// In transactions of 1,000 edits. They must be all inserts, or all updates.
void make_in_postgres(Sql& database, std::span<const Edit> edits);

}  // namespace packmule::bench
