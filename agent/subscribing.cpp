#include "agent/subscribing.hpp"

#include <fmt/core.h>

#include "agent/publishing.hpp"
#include "delivery/inbox.hpp"
#include "delivery/stream.hpp"
#include "links/ancestry.hpp"
#include "links/scanning.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

bool change_subscriptions(Site& site, const Link& link,
                          const std::function<void(std::vector<Subscription>&)>& change) {
  require_child(link);
  const auto lock = site.lock_work();
  {
    auto store = site.store().write();
    const auto earlier = Subscriptions::get(store, link.id).value();
    auto subscriptions = earlier;
    change(subscriptions);
    subscriptions = checked(store, subscriptions);
    if (subscriptions == earlier) return false;
    Catalog catalog(store, site.database());
    check_together(catalog, subscriptions, link.peer, link.settings);
    if (link.numbers.count == 0)
      refuse_key_blocks(catalog.shares(catalog.holdings(subscriptions)), link.peer);
    Subscriptions::put(store, subscriptions, link.id);
    store.commit();
  }
  scan(site.workplace());
  return true;
}

}  // namespace

void require_child(const Link& link) {
  if (link.leads_to_child()) return;
  throw Error(Remedy::person, fmt::format("{} is this site's parent", link.peer.text()),
              "Nothing was changed. Run this at the parent, which decides what its children hold.");
}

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
      throw Error(
          Remedy::person, fmt::format("{} is {}split by a subscribe_by column", name, value ? "not " : ""),
          fmt::format("Nothing was changed. Write the subscription as {}{}", name, value ? "" : "=VALUE"));
    }
    name = publication->name;
  }
  std::ranges::sort(subscriptions);
  subscriptions.erase(std::unique(subscriptions.begin(), subscriptions.end()), subscriptions.end());
  return subscriptions;
}

void check_together(Catalog& catalog, const std::vector<Subscription>& subscriptions, const SiteName& child,
                    const LinkSettings& settings) {
  for (const auto& [id, share] : catalog.shares(catalog.holdings(subscriptions))) {
    if (settings.group == 0 || !share.is_related()) continue;
    throw Error(Remedy::person,
                fmt::format("{} cannot have --group, since its rows of {} depend on follows or a subquery",
                            child.text(), share.table->name),
                fmt::format("Nothing was changed. Whose those rows are is known only at the end of a scan. "
                            "To do without: packmule link {} --group 0",
                            child.text()));
  }
}

void refuse_key_blocks(const Shares& shares, const SiteName& child) {
  for (const auto& [id, share] : shares) {
    if (!share.terms.wants_key_blocks() || share.table->counters().empty()) continue;
    throw Error(
        Remedy::person,
        fmt::format("{} has no site number, so it cannot generate keys for {}", child.text(),
                    share.table->name),
        R"(Nothing was changed. Publish that table with direction = "down" or keys = "application".)");
  }
}

bool subscribe(Site& site, const Link& link, const Subscription& subscription) {
  return change_subscriptions(site, link,
                              [&](std::vector<Subscription>& all) { all.push_back(subscription); });
}

bool unsubscribe(Site& site, const Link& link, const Subscription& subscription) {
  return change_subscriptions(site, link, [&](std::vector<Subscription>& all) {
    std::vector<std::string> known;
    known.reserve(all.size());
    for (const Subscription& each : all) known.push_back(each.text());
    const auto is_it = [&](const Subscription& each) {
      return same_name(each.publication, subscription.publication) && each.value == subscription.value;
    };
    if (std::erase_if(all, is_it) > 0) return;
    throw Error(Remedy::person,
                fmt::format("{} has no subscription {}", link.peer.text(), subscription.text()),
                "Nothing was changed. It has: " + (known.empty() ? "none" : join(known, ", ")));
  });
}

void erase_child(StoreWriter& store, LinkId link) {
  erase_link(store, link);
  Subscriptions::erase(store, link);
  Grants::erase(store, link);
  Mishaps::erase(store, link);
}

void warn_of_unapplied(Site& site, const StoreReader& store, const Link& link) {
  const size_t unapplied =
      whole_batches(store, link.id, stream_of(store, link.id).awaited_after().number).size();
  if (unapplied == 0) return;
  site.report().warning(
      {Remedy::person,
       fmt::format("{} from {} had not been applied", counted(unapplied, "batch"), link.peer.text()),
       "Those changes are now only in its own database."});
}

void retire(Site& site, const Link& link) {
  require_child(link);
  const auto lock = site.lock_work();
  auto store = site.store().write();
  warn_of_unapplied(site, store, link);
  erase_child(store, link.id);
  if (!Subscriptions::first(store)) store.erase_all(store_key(ShelfName::members));
  store.commit();
}

}  // namespace packmule
