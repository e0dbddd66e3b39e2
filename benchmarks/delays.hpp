#pragma once

#include <array>

#include "benchmarks/database.hpp"

namespace packmule::bench {

/// Commits an order each millisecond, and watches them arrive. Returns the commits a second, then the median
/// and the 99th percentile of the delays in seconds.
std::array<double, 3> time_commits(Sql writer, Sql reader, int64_t count);

}  // namespace packmule::bench
