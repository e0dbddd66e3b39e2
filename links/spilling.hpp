#pragma once

#include "delivery/link.hpp"
#include "links/workplace.hpp"

namespace packmule {

/// Puts the changes of the link's whole strays in the conflict log, where the rows do not show them. It waits
/// until the link is level, when the peer has vouched for all that it can.
void log_strays(const Workplace& place, const Link& link);

}  // namespace packmule
