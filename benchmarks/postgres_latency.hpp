#pragma once

#include "benchmarks/measure.hpp"
#include "benchmarks/servers.hpp"

namespace packmule::bench {

/// The delays and the idle cost of `run --follow` under a PostgreSQL parent, with a child of each engine.
void report_postgres_latency(const Effort& effort, const Servers& servers);

}  // namespace packmule::bench
