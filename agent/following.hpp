#pragma once

#include "agent/lanes/bell.hpp"
#include "agent/site.hpp"

namespace packmule {

/// Keeps the site in step until the bell says stop. Throws only if it cannot start, or the site is
/// uninstalled. With `resends`, each carrier first gets all that is unconfirmed.
void follow(Site& site, const std::optional<CarrierUrl>& listen_at, bool resends, Bell& bell);

}  // namespace packmule
