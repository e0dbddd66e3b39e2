#pragma once

#include "links/body_writer.hpp"
#include "links/workplace.hpp"

namespace packmule {

/// A child's findings on the survey that it has just applied. To one that opens an epoch, they also bring the
/// batches that the parent may lack, of which `fresh` are this scan's, and name the rows that the parent has
/// lost.
StagedBody write_findings(const Workplace& place, Catalog& catalog, Press& press, Snapshot& snapshot,
                          LinkId parent, const BatchHeader& survey, Token scan,
                          const std::vector<MadeBatch>& fresh);

}  // namespace packmule
