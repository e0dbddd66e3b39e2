#pragma once

#include "publications/publication.hpp"

namespace packmule {

/// Checks each `follows` of a publication whose tables have been reviewed, and finds the foreign key of each
/// that has no `on`. Adds a line to `faults` for each thing that is wrong.
void review_relations(Publication& publication, Database& database, std::vector<std::string>& faults);

/// The tables that must be captured or watched for it, with the indexes that its joins need.
std::vector<WantedTable> tables_wanted_by(const Publication& publication);

}  // namespace packmule
