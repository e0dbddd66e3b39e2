#include "agent/inviting.hpp"

#include "messages/call_keys.hpp"
#include "model/text.hpp"
#include "publications/catalog.hpp"

namespace packmule {
namespace {

/// With each publication's own name, so that equal subscriptions compare equal.
std::vector<Subscription> checked(const StoreReader& store, std::vector<Subscription> subscriptions) {
  for (auto& [name, value] : subscriptions) {
    const auto publication = name.size() < 256 ? Publications::get(store, lower_case(name)) : std::nullopt;
    if (!publication) {
      std::vector<std::string> known;
      for (const Publication& each : Publications::all(store)) known.push_back(each.name);
      throw Error(
          Remedy::person, fmt::format("there is no publication named {}", name),
          known.empty() ? "Define one first: packmule publish" : "This site has: " + join(known, ", "));
    }
    if (publication->is_split() != value.has_value()) {
      throw Error(Remedy::person,
                  fmt::format("{} is {}split by a subscribe_by column", name, value ? "not " : ""),
                  fmt::format("Nothing was changed. Write: --subscribe {}{}", name, value ? "" : "=VALUE"));
    }
    name = publication->name;
  }
  std::ranges::sort(subscriptions);
  subscriptions.erase(std::unique(subscriptions.begin(), subscriptions.end()), subscriptions.end());
  return subscriptions;
}

std::optional<Link> link_to_replace(const Site& site, const StoreReader& store, const SiteName& child) {
  auto earlier = find_link(store, child.text());
  if (child == site.name() || (earlier && earlier->keys.peer)) {
    throw Error(Remedy::person, fmt::format("the name {} is in use already", child.text()),
                "Nothing was changed. Choose another.");
  }
  return earlier;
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
  if (const auto earlier = link_to_replace(site, store, invitation.child)) {
    erase_link(store, earlier->id);
    Subscriptions::erase(store, earlier->id);
    site.report().warning(
        {Remedy::person,
         fmt::format("{} was invited before, and has not been heard from", invitation.child.text()),
         "Its earlier ticket no longer works."});
  }
  Catalog catalog(store, site.database());
  std::vector<std::string> tables;
  for (const auto& [id, share] : catalog.shares(subscriptions)) tables.push_back(share.table->name);

  Random& random = site.post().random;
  const Link link{.id = random.draw<LinkId>(),
                  .peer = invitation.child,
                  .way = Way::down,
                  .settings = invitation.settings,
                  .keys = LinkKeys::make(random),
                  .ticket_expires = site.now() + ticket_life,
                  .listener = public_call_key(site.identity().listener_secret)};
  Links::put(store, link, link.id);
  Subscriptions::put(store, subscriptions, link.id);
  keep_ticket(make_ticket(link, site.name(), way_back(site, link.settings.via), tables));
  store.commit();
}

}  // namespace packmule
