#pragma once

#include <map>

#include "links/workplace.hpp"
#include "model/aim.hpp"

namespace packmule {

/// What a scan sends to children beside their changes, and after them.
struct Errands {
  std::map<LinkId, Aim> surveys;
  std::string script;
  std::vector<LinkId> script_links;
};

/// Turns the log into batches, starts the first loads, and notes what has been applied. It reads the log once
/// for all links. It also finds a restore, opens an epoch on a link that is broken, and answers a survey.
/// Returns whether there is anything new to send.
bool scan(const Workplace& place, const Errands& errands = {});

/// The same, but leaves the log to be trimmed by a scan that soon follows.
bool scan_in_passing(const Workplace& place, const Errands& errands = {});

}  // namespace packmule
