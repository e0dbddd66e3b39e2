// What an application does to a PostgreSQL database while nothing replicates it. Each is the same every time.
#pragma once

#include "benchmarks/measure.hpp"
#include "benchmarks/orders.hpp"
#include "benchmarks/servers.hpp"

namespace packmule::bench {

struct Backlog {
  std::string name;
  Words tables;
  std::function<void(const ServerDatabase&)> create_tables;
  std::function<void(const ServerDatabase&)> write;
};

/// pgbench's own tables and its TPC-B script, with a generated key for the history.
Backlog pgbench_backlog(int64_t transactions, int64_t branches);
Backlog orders_backlog(const Mix& mix, int64_t count, int64_t rows);

}  // namespace packmule::bench
