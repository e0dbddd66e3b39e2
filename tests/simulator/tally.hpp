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
  size_t restores = 0;
  size_t epochs = 0;  ///< That were opened.
  size_t clones = 0;  ///< That were held.
  size_t migrations = 0;
  size_t power_cuts = 0;
  size_t unsynced_writes = 0;                 ///< That power cuts took.
  size_t verifications = 0;                   ///< That came to an outcome.
  std::set<std::pair<Engine, Engine>> links;  ///< The parent's engine, and the child's.

  bool operator==(const Tally&) const = default;
};

}  // namespace packmule::test
