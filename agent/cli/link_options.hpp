#pragma once

#include "agent/cli/command.hpp"
#include "publications/publication.hpp"

namespace packmule::cli {

Option via_option();
/// These options, and then those of a link.
std::vector<Option> with_link_options(std::vector<Option> options);

/// Changes the settings that were given. Throws `command_line` for a wrong one.
void apply_link_options(const Arguments& arguments, LinkSettings& settings);

/// A folder that is missing now may be a stick, or a slip of the finger.
/// From PUB or PUB=VALUE.
Subscription subscription_from(const std::string& typed);
void warn_if_folder_is_missing(const Link& link, Report& report);

}  // namespace packmule::cli
