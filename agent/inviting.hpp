#pragma once

#include "agent/site.hpp"
#include "delivery/ticket.hpp"
#include "publications/publication.hpp"

namespace packmule {

struct Invitation {
  SiteName child;
  std::vector<Subscription> subscriptions;
  LinkSettings settings;
  uint32_t sites_below = 0;  ///< How many of the child's own descendants may generate keys.
  bool replaces = false;     ///< Even a child that has been heard from.
  bool is_adopted =
      false;  ///< It has most of its rows already, so it gets checksums in place of a first load.
};

/// Adds a child, in place of one of that name that has never been heard from. The child exists only if
/// `keep_ticket` returns.
void invite_child(Site& site, const Invitation& invitation,
                  const std::function<void(const Ticket&)>& keep_ticket);

}  // namespace packmule
