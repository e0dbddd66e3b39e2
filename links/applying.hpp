#pragma once

#include "delivery/link.hpp"
#include "links/workplace.hpp"

namespace packmule {

enum class Applied { nothing, something };

/// Applies the whole batches that wait on a link, in order. One that cannot be applied holds the link: that
/// is noted and reported, and is tried again the next time. A scan must come before this, and one after.
Applied apply_waiting(const Workplace& place, const Link& link);

}  // namespace packmule
