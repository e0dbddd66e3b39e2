#pragma once

#include "agent/lanes/bell.hpp"
#include "agent/site.hpp"

namespace packmule {

/// Keeps the site in step until the bell says stop. Throws only if it cannot start, or the site is
/// uninstalled.
void follow(Site& site, const std::optional<CarrierUrl>& listen_at, Bell& bell);

}  // namespace packmule
