#pragma once

#include "delivery/link.hpp"
#include "links/workplace.hpp"

namespace packmule {

struct Applied {
  size_t batches = 0;
  std::vector<std::string> skipped;  ///< Why each row was.
  size_t scripts_skipped = 0;
};

/// Applies the whole batches that wait on a link, in order. One that cannot be applied holds the link: that
/// is noted and reported, and is tried again the next time. A scan must come before this, and one after.
Applied apply_waiting(const Workplace& place, const Link& link, OnError on_error);

/// What skipping would leave out of the first batch that waits. Changes nothing.
Applied rehearse_skip(const Workplace& place, const Link& link);

}  // namespace packmule
