// What a parent asks of its children beside taking their changes.
#pragma once

#include "agent/site.hpp"

namespace packmule {

/// Sends each child the checksums of what it is owed. Its findings come with later passes. Returns the links
/// that were passed over, since they are recovering, and so comparing their rows already.
std::vector<Link> request_verification(Site& site, const std::vector<Link>& links, bool repairs);

/// Puts SQL in each child's stream, after every change that has been committed.
void pass_through(Site& site, const std::vector<Link>& links, const std::string& sql);

/// Those that are named, or else all. Throws for a name that is not a child's, and if there are none.
std::vector<Link> children_named(Site& site, const std::vector<std::string>& names);

}  // namespace packmule
