// The first byte says what the rest is: the text of a file, or what lies behind a checksum that is right.
#include "delivery/ticket.hpp"
#include "fuzz/fuzzer.hpp"
#include "messages/armour.hpp"

namespace packmule::fuzz {
namespace {

constexpr char as_text = 0;
constexpr char as_contents = 1;
constexpr Time today{std::chrono::days(20'000)};

/// Does with a ticket what a site would come to do.
void use(const Ticket& ticket) {
  const Link& link = ticket.link;
  const LinkSettings& settings = link.settings;
  ensure(settings.max_message_size >= smallest_size_limit, "a message has room");
  ensure(link.numbers.first < link.numbers.in_fleet, "the site has a place in its fleet");
  const Time last = link.ticket_expires + settings.every + settings.expect + settings.keep;
  ensure(last >= link.ticket_expires, "no duration is negative");
  try {
    touch(to_bytes(Sealer(link.keys, link.way).holder()));
    touch(read_ticket(ticket_text(ticket), today).child.text());
  } catch (const Error& error) {
    throw std::logic_error(error.about("a ticket that was accepted is of no use").what());
  }
}

}  // namespace

std::vector<std::string> seeds() {
  const Link link{.id = {5}, .peer = SiteName("north"), .ticket_expires = today + ticket_life};
  std::vector<std::string> all = {as_text + ticket_text(make_ticket(link, SiteName("hq"), {}, {}))};
  for (const char* via : {"/drop", "ftp://me@ftp.example.org:21/drop?tls=off", "sftp://[::1]/~/a%20b",
                          "mailto:hq@example.org", "zmq://hq.example.org:7440"}) {
    const Ticket ticket = make_ticket(link, SiteName("hq"), CarrierUrl::parse(via), {"orders", "lines"});
    all.push_back(as_contents + remove_armour(ticket_text(ticket)));
  }
  return all;
}

void feed(Bytes input) {
  ByteReader in(input);
  const std::string text = in.byte() == as_text ? std::string(in.rest()) : armour(in.rest());
  const bool is_ticket = is_ticket_file(text);
  use(read_ticket(text, today));
  ensure(is_ticket, "what can be read as a ticket is known for one");
}

}  // namespace packmule::fuzz
