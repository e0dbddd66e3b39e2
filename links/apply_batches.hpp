#pragma once

#include "delivery/link.hpp"
#include "links/workplace.hpp"
#include "messages/message.hpp"

namespace packmule {

/// Applies the link's next batches in one transaction, or throws and changes nothing. Returns how many
/// changes they held.
size_t apply_batches(const Workplace& place, const Link& link, std::span<const BatchHeader> batches);

}  // namespace packmule
