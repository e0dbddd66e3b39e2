#include "agent/cli/link_options.hpp"
#include "agent/founding.hpp"
#include "messages/armour.hpp"

namespace packmule::cli {
namespace {

constexpr size_t largest_ticket = 4U << 20;

Ticket ticket_in(const std::string& file, const std::string& text, Time now) {
  try {
    return read_ticket(text, now);
  } catch (const Error& error) {
    throw Error(Remedy::person, error.about(file).what(), error.advice());
  }
}

/// The ticket still opens the first load, so it should not lie around. A file with much else in it is left as
/// it is.
void spend(const std::filesystem::path& file, const std::string& text, Console& console) {
  constexpr size_t most_words_around = 4096;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file))) return;
  try {
    if (text.size() <= 3 * remove_armour(text).size() + most_words_around)
      return write_file(file, used_ticket(), owner_only);
  } catch (const Error&) {
    // It is on a medium that cannot be written.
  }
  console.warning(
      {Remedy::person, fmt::format("{} still holds the ticket's secret", file.string()), "Delete it."});
}

void join(const Invocation& call) {
  const auto& file = call.arguments["TICKET"];
  const auto address = call.address(call.arguments["DATABASE"]);
  const auto text = read_named_file(file, largest_ticket);
  Ticket ticket = ticket_in(file, text, call.world.clock.now());
  apply_link_options(call.arguments, ticket.link.settings);
  join_site(call.folder, ticket, address, call.world,
            {call.arguments.has("adopt"), call.arguments.has("allow-sql")});
  spend(file, text, call.console);

  const auto& via = ticket.link.settings.via;
  warn_if_folder_is_missing(ticket.link, call.console);
  call.console.print(
      fmt::format("Made the site {}, a child of {}. {}", ticket.child.text(), ticket.link.peer.text(),
                  call.arguments.has("adopt") ? "The first passes compare its rows with the parent's."
                                              : "Its tables come with the first load."));
  if (via && via->kind() == CarrierKind::mail) {
    call.console.print(fmt::format("Add a [mail] table to {}, as docs/carriers.md shows.",
                                   site_file_in(call.folder).string()));
  }
  call.console.print(
      fmt::format("Next: packmule -C {} {}", call.folder.string(), via ? "run" : "exchange FOLDER"));
}

}  // namespace

Command join_command() {
  return {
      "join",
      {"TICKET", "DATABASE"},
      "Make a child's site from its ticket",
      {via_option(),
       {"adopt", "", "The tables hold rows already. The parent's version of each wins, and the rest go up"},
       {"allow-sql", "", "Let the parent run SQL and functions here"}},
      join};
}

}  // namespace packmule::cli
