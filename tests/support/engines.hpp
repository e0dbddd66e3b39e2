#pragma once

#include "tests/support/sql.hpp"

namespace packmule::test {

/// The engines at the two ends of a fleet's first link. Further down they alternate.
struct Engines {
  Engine parent = Engine::sqlite;
  Engine child = Engine::sqlite;

  bool operator==(const Engines&) const = default;
};

/// Such as `postgres-sqlite`, the parent first.
std::string name_of(Engines engines);

/// All four, or those that $PACKMULE_PAIRS names, with commas between them.
std::vector<Engines> chosen_pairs();

}  // namespace packmule::test
