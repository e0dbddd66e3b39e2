#pragma once

#include <cstddef>
#include <set>
#include <utility>

#include "tests/support/sql.hpp"

namespace packmule::test {

/// What simulations came to do, so that a test can tell that they were no idle ones.
struct Tally {
  size_t messages = 0;
  size_t kills = 0;
  size_t kills_at_postgres_commits = 0;
  size_t conflicts = 0;
  size_t truncations = 0;
  size_t late_commits = 0;  ///< Of transactions that were open while a pass began.
  size_t live_changes = 0;
  size_t killed_live_changes = 0;
  size_t removals = 0;  ///< Of rows from children, as messages show.
  size_t refusals = 0;
  size_t cascades = 0;
  std::set<std::pair<Engine, Engine>> links;  ///< The parent's engine, and the child's.

  bool operator==(const Tally&) const = default;
};

}  // namespace packmule::test
