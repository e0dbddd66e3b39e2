#include "agent/publishing.hpp"

#include "model/text.hpp"
#include "publications/review.hpp"

namespace packmule {
namespace {

std::vector<std::string> subscribers_of(const StoreReader& store, const std::string& publication) {
  std::vector<std::string> names;
  for (const Link& link : all_links(store)) {
    for (const Subscription& subscription :
         Subscriptions::get(store, link.id).value_or(std::vector<Subscription>())) {
      if (same_name(subscription.publication, publication)) names.push_back(link.peer.text());
    }
  }
  return names;
}

void check_name(const std::string& name, std::vector<std::string>& faults) {
  constexpr size_t longest = 128;
  if (name.empty() || name.size() > longest || name.find('=') != std::string::npos) {
    faults.push_back(fmt::format("its name must have 1 to {} characters, and no '='", longest));
  }
}

}  // namespace

std::vector<uint64_t> vet_publication(Site& site, Publication& publication, std::vector<std::string> faults) {
  check_name(publication.name, faults);
  auto rows = review(publication, site.database(), faults);
  const auto store = site.store().read();
  const auto earlier = Publications::get(store, lower_case(publication.name));
  if (faults.empty() && earlier && !std::ranges::is_permutation(earlier->tables, publication.tables)) {
    if (const auto subscribers = subscribers_of(store, publication.name); !subscribers.empty()) {
      faults.push_back(
          fmt::format("it differs from the one that {} subscribes to, and this version cannot change a "
                      "publication that is in use; give it another name",
                      subscribers.front()));
    }
  }
  if (faults.empty()) return rows;
  throw Error(Remedy::person,
              fmt::format("the publication {} has {}", publication.name, counted(faults.size(), "fault")),
              join(faults, "\n") + "\nNothing was changed. Mend the definition, and publish again.");
}

// Capture comes first and goes last, so no publication is ever without it.
void store_publication(Site& site, const Publication& publication) {
  const auto published_tables = [&] {
    std::vector<std::string> names;
    for (const Publication& each : Publications::all(site.store().read())) {
      for (const PublishedTable& table : each.tables) names.push_back(table.name);
    }
    return names;
  };
  auto old_and_new = published_tables();
  for (const PublishedTable& table : publication.tables) old_and_new.push_back(table.name);
  site.database().capture(old_and_new);

  auto store = site.store().write();
  const bool replaces = Publications::get(store, lower_case(publication.name)).has_value();
  Publications::put(store, publication, lower_case(publication.name));
  store.commit();
  if (replaces) site.database().capture(published_tables());
}

}  // namespace packmule
