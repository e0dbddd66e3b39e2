#pragma once

#include "delivery/link.hpp"
#include "links/body_writer.hpp"
#include "links/workplace.hpp"
#include "messages/survey.hpp"

namespace packmule {

/// A survey that a scan is to send.
struct SurveyOrder {
  Aim aim{};
  Holdings holdings;
  BatchId applied;
};

/// A body for each, with the checksums of what the child is owed. One that opens an epoch also has every
/// definition and every script that is kept, since the child may have lost or never got them.
std::map<LinkId, StagedBody> write_surveys(const Workplace& place, Catalog& catalog, Press& press,
                                           Snapshot& snapshot, Token scan,
                                           const std::map<LinkId, SurveyOrder>& orders);

}  // namespace packmule
