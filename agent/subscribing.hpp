// Changing what children hold. Each change is scanned at once, so it takes effect at this point of the
// stream.
#pragma once

#include "agent/site.hpp"
#include "publications/catalog.hpp"

namespace packmule {

/// With each publication's own name, in order and once each. Throws for one that does not exist, or lacks its
/// value.
std::vector<Subscription> checked(const StoreReader& store, std::vector<Subscription> subscriptions);
/// Throws unless one child can hold them all, on a link with these settings.
void check_together(Catalog& catalog, const std::vector<Subscription>& subscriptions, const SiteName& child,
                    const LinkSettings& settings);

/// For a child that was given no site number.
void refuse_key_blocks(const Shares& shares, const SiteName& child);

/// Returns whether anything had to change.
bool subscribe(Site& site, const Link& link, const Subscription& subscription);
bool unsubscribe(Site& site, const Link& link, const Subscription& subscription);

/// Forgets a child, with its key and its backlog.
void retire(Site& site, const Link& link);
void warn_of_unapplied(Site& site, const StoreReader& store, const Link& link);
void erase_child(StoreWriter& store, LinkId link);

/// Throws for the link to the parent.
void require_child(const Link& link);

}  // namespace packmule
