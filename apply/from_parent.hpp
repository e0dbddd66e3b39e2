// The child obeys: rules 1 and 5 of docs/architecture.md. It writes the parent's changes as they come. Its
// own changes to the same rows are not lost by that, for they are in the log or on their way up, and the
// parent will answer them with settled rows.
#pragma once

#include "apply/applier.hpp"

namespace packmule {

/// A site that `has_children` must log all that it applies, to pass it on. Any other logs only the rows that
/// have changes of its own in the log, so as to keep the two apart.
std::unique_ptr<Applier> make_childs_applier(const Bench& bench, bool has_children, bool is_recovering);

}  // namespace packmule
