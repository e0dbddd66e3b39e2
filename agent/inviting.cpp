#include "agent/inviting.hpp"

#include "agent/subscribing.hpp"
#include "delivery/stream.hpp"
#include "messages/call_keys.hpp"
#include "model/text.hpp"
#include "publications/catalog.hpp"

namespace packmule {
namespace {

std::optional<Link> link_to_replace(const Site& site, const StoreReader& store,
                                    const Invitation& invitation) {
  const SiteName& child = invitation.child;
  auto earlier = find_link(store, child.text());
  if (child == site.name() ||
      (earlier && (!earlier->leads_to_child() || (earlier->keys.peer && !invitation.replaces)))) {
    throw Error(Remedy::person, fmt::format("the name {} is in use already", child.text()),
                "Nothing was changed. Choose another, or start a child that is lost afresh with --replace.");
  }
  if (!earlier && invitation.replaces)
    throw Error(Remedy::person, fmt::format("there is no child named {} to replace", child.text()),
                "Nothing was changed. To list them: packmule status");
  return earlier;
}

/// A child that generates no keys can do without. One that was never heard from has put none into the fleet.
SiteNumbers give_numbers(StoreWriter& store, const Invitation& invitation, const Shares& shares,
                         const std::optional<Link>& replaced) {
  Identity identity = StoredIdentity::get(store).value();
  const SiteNumbers& ours = identity.numbers;
  if (replaced && replaced->numbers.count > invitation.sites_below) return replaced->numbers;
  if (replaced && !replaced->keys.peer &&
      replaced->numbers.first == ours.first + ours.count - identity.numbers_given)
    identity.numbers_given -= replaced->numbers.count;
  const uint32_t left = std::max(ours.count, 1U) - 1 - identity.numbers_given;
  const uint32_t wanted = invitation.sites_below + 1;
  if (wanted <= left) {
    identity.numbers_given += wanted;
    StoredIdentity::put(store, identity);
    return {ours.in_fleet, ours.first + ours.count - identity.numbers_given, wanted};
  }
  if (wanted == 1 &&
      std::ranges::none_of(shares, [](const auto& each) { return each.second.has_key_blocks(); }))
    return {ours.in_fleet, 0, 0};
  throw Error(
      Remedy::person,
      fmt::format("{} needs {} for generating keys, and this site has {} left to give",
                  invitation.child.text(), counted(wanted, "site number"), left),
      "Nothing was changed. A site gets its numbers from --sites, when it is made by init or invite.\nTables "
      "that are published with direction = \"down\" or keys = \"application\" need none.");
}

std::optional<CarrierUrl> way_back(const Site& site, const std::optional<CarrierUrl>& via) {
  if (!via || via->kind() != CarrierKind::mail) return via;
  if (const auto& mail = site.carrier_settings().mail) return CarrierUrl::parse("mailto:" + mail->address);
  throw Error(Remedy::person, "this site has no mail address for the ticket to carry",
              fmt::format("Nothing was changed. Add a [mail] table to {}, as docs/carriers.md shows.",
                          site_file_in(site.folder()).string()));
}

}  // namespace

void invite_child(Site& site, const Invitation& invitation,
                  const std::function<void(const Ticket&)>& keep_ticket) {
  const auto lock = site.lock_work();
  auto store = site.store().write();
  const auto subscriptions = checked(store, invitation.subscriptions);
  const auto earlier = link_to_replace(site, store, invitation);
  if (earlier) {
    if (earlier->keys.peer) warn_of_unapplied(site, store, *earlier);
    erase_child(store, earlier->id);
  }
  if (earlier && !earlier->keys.peer) {
    site.report().warning(
        {Remedy::person,
         fmt::format("{} was invited before, and has not been heard from", invitation.child.text()),
         "Its earlier ticket no longer works."});
  }
  Catalog catalog(store, site.database());
  std::vector<std::string> tables;
  check_together(catalog, subscriptions, invitation.child, invitation.settings);
  const Shares& shares = catalog.shares(catalog.holdings(subscriptions));
  for (const auto& [id, share] : shares) tables.push_back(share.table->name);

  Random& random = site.post().random;
  const Link link{.id = random.draw<LinkId>(),
                  .peer = invitation.child,
                  .way = Way::down,
                  .settings = invitation.settings,
                  .keys = LinkKeys::make(random),
                  .ticket_expires = site.now() + ticket_life,
                  .numbers = give_numbers(store, invitation, shares, earlier),
                  .listener = public_call_key(site.identity().listener_secret)};
  Links::put(store, link, link.id);
  Subscriptions::put(store, subscriptions, link.id);
  if (invitation.is_adopted)
    change_stream(store, link.id, [](Stream& stream) { stream.break_off("it has rows of its own"); });
  keep_ticket(make_ticket(link, site.name(), way_back(site, link.settings.via), tables));
  store.commit();
}

}  // namespace packmule
