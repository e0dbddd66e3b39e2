#include "delivery/ticket.hpp"

#include "messages/armour.hpp"
#include "messages/untrusted.hpp"
#include "model/units.hpp"

namespace packmule {
namespace {

constexpr uint8_t ticket_format = 1;

/// Longer than anything that can be typed, and short enough to add to any time.
bool is_sound(Duration duration) { return duration >= Duration(0) && duration < Duration(int64_t{1} << 56); }

bool is_sound(const LinkSettings& settings) {
  return settings.max_message_size >= smallest_size_limit && settings.max_message_size <= largest_message &&
         is_sound(settings.every) && is_sound(settings.expect) && is_sound(settings.keep);
}

bool is_sound(const SiteNumbers& numbers) {
  return numbers.in_fleet <= most_sites && numbers.first < numbers.in_fleet &&
         numbers.count <= numbers.in_fleet - numbers.first;
}

/// Anybody can make a checksum, so a ticket passes the same checks as what is typed.
void check_contents(Ticket& ticket) {
  Link& link = ticket.link;
  ticket.child = SiteName(ticket.child.text());
  link.peer = SiteName(link.peer.text());
  if (auto& via = link.settings.via) via = CarrierUrl::parse(via->text());
  if (!link.id || !link.keys.peer || link.way != Way::up || !is_sound(link.settings) ||
      !is_sound(link.numbers) || !is_sound(link.ticket_expires.time_since_epoch())) {
    malformed("ticket");
  }
  [[maybe_unused]] const Sealer refuses_a_false_key(link.keys, link.way);
}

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
  auto ticket = from_peer<Ticket>(in.rest());
  check_contents(ticket);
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
