// What a link should send now. Only what is missing goes again. Silence gets a small probe, ever more seldom,
// so that the loss of a last message is found without sending it twice.
#pragma once

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {

enum class Occasion {
  pass,      ///< Its silence counts toward a probe.
  news,      ///< Between passes: only what is new, or known to be lost.
  call,      ///< The peer is on the line, so whatever was lost can be asked for at once.
  resend,    ///< All that is unconfirmed.
  exchange,  ///< The same, on a stick that may be the only one to arrive.
};

struct Plan {
  std::vector<Span> spans;
  std::optional<Purpose> bare;  ///< A message with no data, if there are no spans.

  bool empty() const { return spans.empty() && !bare; }
};

/// A mail overtakes a stick by days, and that must not put a whole first load on a satellite bill.
Duration grace_for(Occasion occasion, uint64_t bytes);

/// `flights` are in the order of their spans.
Plan plan_sending(const Stream& stream, const std::vector<Flight>& flights, const LinkSettings& settings,
                  Occasion occasion, Time now);

}  // namespace packmule
