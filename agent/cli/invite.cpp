#include "agent/cli/link_options.hpp"
#include "agent/inviting.hpp"
#include "messages/armour.hpp"
#include "model/units.hpp"

namespace packmule::cli {
namespace {

/// A slip of the finger must not replace a database with a ticket.
void refuse_to_overwrite(const std::filesystem::path& file) {
  constexpr size_t largest_ticket = 1U << 20;
  if (!std::filesystem::exists(file)) return;
  if (std::filesystem::is_regular_file(file) && std::filesystem::file_size(file) <= largest_ticket) {
    if (const auto text = read_named_file(file, largest_ticket); text.empty() || is_ticket_file(text)) return;
  }
  throw Error(Remedy::person, fmt::format("{} exists, and is not a ticket", file.string()),
              "Nothing was changed. Name another file with --ticket.");
}

void invite(const Invocation& call) {
  Invitation invitation{SiteName(call.arguments["NAME"])};
  for (const auto& typed : call.arguments.all("subscribe"))
    invitation.subscriptions.push_back(subscription_from(typed));
  apply_link_options(call.arguments, invitation.settings);
  invitation.sites_below = static_cast<uint32_t>(
      whole_number("--sites", call.arguments.find("sites").value_or("0"), 0, most_sites));
  invitation.replaces = call.arguments.has("replace");
  invitation.is_adopted = call.arguments.has("adopt");
  const std::filesystem::path file = call.arguments["ticket"];
  Site site = call.open_site();
  refuse_to_overwrite(file);
  invite_child(site, invitation,
               [&](const Ticket& ticket) { write_file(file, ticket_text(ticket), owner_only); });

  const Link link = site.link_named(invitation.child.text());
  warn_if_folder_is_missing(link, call.console);
  call.console.print(fmt::format("Invited {}. Its ticket, {}, is secret and works once, until {}.",
                                 link.peer.text(), file.string(), show_time(link.ticket_expires)));
  call.console.print(fmt::format("Next, at {0}: packmule -C {0} join {1} DATABASE{2}", link.peer.text(),
                                 file.string(), invitation.is_adopted ? " --adopt" : ""));
}

}  // namespace

Command invite_command() {
  return {
      "invite",
      {"NAME"},
      "Add a child, and write its ticket",
      with_link_options(
          {{"subscribe", "PUB[=VALUE]", "A publication that it gets, with its subscribe-by value",
            Option::required_and_repeated},
           {"ticket", "FILE", "Where to write the ticket", Option::required},
           {"replace", "", "Start a child that is lost afresh, under its name. Its old key stops working"},
           {"adopt", "", "It will join with --adopt, so send it checksums in place of a first load"},
           {"sites", "N", "Reserve key blocks for this many sites below it"}}),
      invite};
}

}  // namespace packmule::cli
