// What a person does about holds and conflicts.
#pragma once

#include "agent/site.hpp"
#include "links/applying.hpp"

namespace packmule {

/// Returns what was skipped, or would be. It also frees a link that is held for a copied site.
Applied skip_offenders(Site& site, const Link& link, bool is_dry_run);

enum class Verdict { restore, dismiss };

/// Takes entries out of the conflict log: all of them, or none if it throws.
void close_conflicts(Site& site, const std::vector<int64_t>& ids, Verdict verdict);

}  // namespace packmule
