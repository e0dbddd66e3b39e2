#pragma once

#include "links/workplace.hpp"

namespace packmule {

/// Turns the log into batches, starts the first loads, and notes what has been applied. It reads the log once
/// for all links. Returns whether there is anything new to send.
bool scan(const Workplace& place);
/// The same, but leaves the log to be trimmed by a scan that soon follows.
bool scan_in_passing(const Workplace& place);

}  // namespace packmule
