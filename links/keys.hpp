#pragma once

#include "apply/key_blocks.hpp"
#include "links/workplace.hpp"

namespace packmule {

struct TableKeys {
  Table table;
  KeyStanding standing;
};

/// For each table whose keys are generated in blocks.
std::vector<TableKeys> key_standings(const Workplace& place);

/// Moves the counters that have run low, been reset, or left this site's blocks, and reports the last.
void tend_keys(const Workplace& place);

/// Moves each counter on by a random stretch, past the keys that a time which was undone has probably used.
void leap_keys(const Workplace& place);

}  // namespace packmule
