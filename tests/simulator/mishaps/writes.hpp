// Every value tells by itself which write made it. So a row, a conflict and a batch are all read in one way,
// whatever a migration has done to the names of their columns.
#pragma once

#include <set>

#include "model/rows.hpp"
#include "tests/simulator/fleet.hpp"

namespace packmule::test::mishaps {

/// No two rows ever have one key, even in different tables.
using RowKey = int64_t;

/// Values from here on are marks, which only one write ever sets.
constexpr int64_t first_mark = 1'000'000;
/// A counter starts at this. Each increment of it has two bits of its own below, and sets the lower one.
constexpr int64_t new_counter = int64_t{1} << 60;
constexpr int most_increments = 30;
constexpr int64_t increment(int number) { return int64_t{1} << 2 * number; }

struct Write {
  static constexpr int64_t deletion = -1;

  RowKey row = 0;
  int64_t what = 0;  ///< A mark, the number of an increment, or `deletion`.

  std::string text() const;
  auto operator<=>(const Write&) const = default;
};

using Writes = std::set<Write>;

/// Of a line that `Sql::rows` gave.
std::vector<Value> values_in(const std::string& line);
/// For traces. A counter has its increments in hexadecimal.
std::string shown(Row row);

/// The writes that a row shows. It may lack any value but its key.
Writes writes_in(Row row);
/// The same for each of a site's rows. Throws `Broken` if one counts an increment twice.
std::map<RowKey, Writes> rows_at(Member& at);
/// What has lost, in a site's conflict log.
Writes logged_at(Member& at);

}  // namespace packmule::test::mishaps
