#pragma once

#include "apply/offenders.hpp"
#include "delivery/link.hpp"
#include "links/workplace.hpp"
#include "messages/message.hpp"

namespace packmule {

struct Attempt {
  size_t changes = 0;
  std::vector<Error> warnings;
  Offenders offenders;  ///< If there are any, nothing was committed.
};

enum class Ending { commit, roll_back };

/// Applies the link's next batches in one transaction, with the changes to `left_out` going to the conflict
/// log.
Attempt apply_batches(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                      const Offenders& left_out, Ending ending);

}  // namespace packmule
