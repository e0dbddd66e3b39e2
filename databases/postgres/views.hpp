#pragma once

#include "databases/postgres/wal.hpp"

namespace packmule::postgres {

/// What a site's snapshots and transactions are made of.
struct Parts {
  Connection& main;
  Connection& side;  ///< For what must happen outside the main one's transaction.
  Capture& capture;
  Wal& wal;
};

std::unique_ptr<Snapshot> open_snapshot(const Parts& parts, Token last_scan);
std::unique_ptr<Transaction> open_transaction(const Parts& parts, Token last_scan);

/// Left to itself, the planner would read a whole table to find each few thousand keys.
inline void prefer_indexes(Connection& connection, bool prefers = true) {
  connection.query_often(
      "SELECT set_config('enable_hashjoin', $1, true), set_config('enable_mergejoin', $1, true)",
      {prefers ? "off" : "on"});
}

}  // namespace packmule::postgres
