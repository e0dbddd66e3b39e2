#pragma once

#include <string>
#include <vector>

#include "delivery/link.hpp"

namespace packmule {

constexpr Duration ticket_life = std::chrono::days(30);

/// All that a child needs to join. The tables themselves come with the first load.
struct Ticket {
  SiteName child;
  Link link;  ///< The child's end, less the key that the child makes for itself.
  std::vector<std::string> tables;

  static auto fields(auto& self) { return std::tie(self.child, self.link, self.tables); }
};

/// The ticket for the child at the other end of the parent's link.
Ticket make_ticket(const Link& link, const SiteName& parent, std::optional<CarrierUrl> way_back,
                   std::vector<std::string> tables);

std::string ticket_text(const Ticket& ticket);
/// Throws, with the cause, unless the text holds one ticket that is good today.
Ticket read_ticket(std::string_view text, Time now);

}  // namespace packmule
