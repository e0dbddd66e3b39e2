// A pass: collect, scan, apply, scan, send. Whatever fails is reported, and all the rest is still done.
#pragma once

#include "agent/site.hpp"
#include "delivery/plan.hpp"

namespace packmule {

/// Over each link's own carrier.
void run_pass(Site& site, Occasion occasion);

/// With a folder that is carried by hand. Takes all that is for this site, and leaves all that is unconfirmed
/// on these links, in place of what was left there before.
void exchange_with(Site& site, const std::filesystem::path& folder, const std::vector<Link>& links);

}  // namespace packmule
