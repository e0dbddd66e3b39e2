#include "agent/publishing.hpp"

#include "agent/subscribing.hpp"
#include "links/keys.hpp"
#include "links/scanning.hpp"
#include "model/text.hpp"
#include "publications/capturing.hpp"
#include "publications/difference.hpp"

namespace packmule {
namespace {

struct Subscriber {
  Link link;
  std::vector<Subscription> subscriptions;
};

std::vector<Subscriber> subscribers_of(const StoreReader& store, const std::string& publication) {
  std::vector<Subscriber> found;
  for (const Link& link : all_links(store)) {
    const auto subscriptions = Subscriptions::get(store, link.id).value_or(std::vector<Subscription>());
    if (std::ranges::any_of(subscriptions, [&](const Subscription& each) {
          return same_name(each.publication, publication);
        }))
      found.push_back({link, subscriptions});
  }
  return found;
}

/// A subscription keeps its value, which counts again if the publication is split again.
void check_subscribers(Site& site, const Publication& publication, std::vector<std::string>& faults) {
  const auto store = site.store().read();
  Catalog catalog(store, site.database());
  catalog.rehearse(publication);
  for (const auto& [link, subscriptions] : subscribers_of(store, publication.name)) {
    const auto lacks_value = [&](const Subscription& each) {
      return same_name(each.publication, publication.name) && !each.value;
    };
    if (publication.is_split() && std::ranges::any_of(subscriptions, lacks_value)) {
      faults.push_back(
          fmt::format("it is now split by a subscribe_by column, and {} subscribes with no value; publish it "
                      "under another name, "
                      "subscribe that child to it, and then unsubscribe it from this one",
                      link.peer.text()));
    }
    try {
      check_together(catalog, subscriptions, link.peer, link.settings);
      if (link.numbers.count == 0)
        refuse_key_blocks(catalog.shares(catalog.holdings(subscriptions)), link.peer);
    } catch (const Error& error) {
      faults.emplace_back(error.about("for " + link.peer.text()).what());
    }
  }
}

void check_name(const std::string& name, std::vector<std::string>& faults) {
  constexpr size_t longest = 128;
  if (name.empty() || name.size() > longest || name.contains('=')) {
    faults.push_back(fmt::format("its name must have 1 to {} characters, and no '='", longest));
  }
}

void check_key_room(Site& site, const std::string& name, std::vector<std::string>& faults) {
  if (site.identity().numbers.count == 0)
    faults.push_back(no_key_blocks(name, "this site was given no site number, so it can have no key blocks"));
  const Table table = site.database().describe(name).value().table;
  for (const ColumnIndex column : table.counters()) {
    if (site.database().highest_key(table, column) >= last_managed_key)
      faults.push_back(no_key_blocks(name, "its keys are too high to leave room for key blocks"));
  }
}

std::string too_narrow(const std::string& table, const std::vector<std::string>& columns) {
  return fmt::format(
      "{}: key blocks need 64 bits, and there are fewer in {}; let --widen-keys alter that, or set "
      R"(direction = "down" or keys = "application")",
      table, join(columns, ", "));
}

}  // namespace

std::vector<Finding> vet_publication(Site& site, Publication& publication, std::vector<std::string> faults,
                                     bool may_widen) {
  site.database().snapshot(last_scan(site.store()));  // Brings capture in line with the schema.
  check_name(publication.name, faults);
  auto findings = review(publication, site.database(), faults);
  for (size_t i = 0; i < findings.size(); ++i) {
    const auto& name = publication.tables[i].name;
    if (findings[i].key_blocks) check_key_room(site, name, faults);
    if (!may_widen && !findings[i].narrow_columns.empty())
      faults.push_back(too_narrow(name, findings[i].narrow_columns));
  }
  if (faults.empty()) check_subscribers(site, publication, faults);
  if (faults.empty()) return findings;
  throw Error(Remedy::person,
              fmt::format("the publication {} has {}", publication.name, counted(faults.size(), "fault")),
              join(faults, "\n") + "\nNothing was changed. Mend the definition, and publish again.");
}

std::vector<Movement> rehearse_publication(Site& site, const Publication& publication) {
  const auto subscribers = subscribers_of(site.store().read(), publication.name);
  if (subscribers.empty()) return {};
  Catalog catalog(site.store().read(), site.database());
  std::vector<Holdings> held;
  held.reserve(subscribers.size());
  for (const Subscriber& each : subscribers) held.push_back(catalog.holdings(each.subscriptions));
  catalog.rehearse(publication);
  std::vector<Transition> transitions;
  for (size_t i = 0; i < held.size(); ++i)
    transitions.push_back(
        {&catalog.shares(held[i]), &catalog.shares(catalog.holdings(subscribers[i].subscriptions))});
  std::vector<std::vector<Movement>> found(subscribers.size());
  const auto snapshot = site.database().snapshot(last_scan(site.store()));
  each_difference(catalog, *snapshot, site.store().folder(), transitions, true,
                  {[&](size_t i, const Share& share) {
                     found[i].push_back({subscribers[i].link.peer, share.table->name});
                   },
                   [&](size_t i, const Owed& owed, Row) {
                     if (owed.action != Action::update)
                       ++(owed.action == Action::insert ? found[i].back().gained : found[i].back().lost);
                   }});
  std::vector<Movement> movements;
  for (const auto& some : found)
    std::ranges::copy_if(some, std::back_inserter(movements),
                         [](const Movement& each) { return each.gained + each.lost > 0; });
  return movements;
}

// Capture comes first and goes last, so no publication is ever without it.
void store_publication(Site& site, const Publication& publication) {
  capture_for(site.store(), site.database(), {publication});
  Publication pinned = publication;
  const Catalog catalog(site.store().read(), site.database());
  for (PublishedTable& published : pinned.tables) pin_columns(published, *catalog.find(published.name));
  auto store = site.store().write();
  const bool replaces = Publications::get(store, lower_case(publication.name)).has_value();
  Publications::put(store, pinned, lower_case(publication.name));
  store.commit();
  tend_keys(site.workplace());
  if (!subscribers_of(site.store().read(), publication.name).empty()) scan(site.workplace());
  if (replaces) match_capture(site);
}

void match_capture(Site& site) { capture_for(site.store(), site.database(), {}); }

}  // namespace packmule
