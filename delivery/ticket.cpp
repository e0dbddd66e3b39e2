#include "delivery/ticket.hpp"

#include "messages/armour.hpp"
#include "model/units.hpp"

namespace packmule {
namespace {

constexpr uint8_t ticket_format = 1;

}  // namespace

Ticket make_ticket(const Link& link, const SiteName& parent, std::optional<CarrierUrl> way_back,
                   std::vector<std::string> tables) {
  Link theirs = link;
  theirs.peer = parent;
  theirs.way = Way::up;
  theirs.settings.via = std::move(way_back);
  theirs.keys = {.ticket_secret = link.keys.ticket_secret, .peer = link.keys.public_key()};
  return {link.peer, theirs, std::move(tables)};
}

std::string ticket_text(const Ticket& ticket) {
  return fmt::format(
      "This ticket lets {} join {}, once, until {}.\nKeep it secret until then. To use it: packmule -C SITE "
      "join THIS-FILE DATABASE\n\n{}",
      ticket.child.text(), ticket.link.peer.text(), show_time(ticket.link.ticket_expires),
      armour(to_bytes(ticket_format) + to_bytes(ticket)));
}

Ticket read_ticket(std::string_view text, Time now) {
  const std::string bytes = remove_armour(text);
  ByteReader in(bytes);
  if (const int format = in.byte(); format != ticket_format) {
    throw Error(Remedy::person,
                fmt::format("the ticket has format {}, and this version reads {}", format, ticket_format),
                "Nothing was changed. Install a newer packmule.");
  }
  auto ticket = in.take<Ticket>();
  // Names and addresses go into paths and commands, so they pass the same checks as typed ones.
  ticket.child = SiteName(ticket.child.text());
  ticket.link.peer = SiteName(ticket.link.peer.text());
  if (auto& via = ticket.link.settings.via) via = CarrierUrl::parse(via->text());
  if (!ticket.link.keys.peer || ticket.link.way != Way::up || ticket.link.numbers.in_fleet == 0)
    malformed("ticket");
  if (now > ticket.link.ticket_expires) {
    throw Error(Remedy::person,
                fmt::format("the ticket expired at {}", show_time(ticket.link.ticket_expires)),
                fmt::format("Nothing was changed. If this machine's clock is right, get a new one at the "
                            "parent: packmule invite {} ...",
                            ticket.child.text()));
  }
  return ticket;
}

}  // namespace packmule
