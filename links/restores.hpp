#pragma once

#include "links/workplace.hpp"

namespace packmule {

/// For a database whose log does not lead on from the last scan. Finds where it does stand, so that scans can
/// go on from there, and breaks every link, so that the two ends compare their rows.
void meet_restore(const Workplace& place, const OutOfStep& sign);

}  // namespace packmule
