#include "agent/publishing.hpp"

#include "links/keys.hpp"
#include "model/text.hpp"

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

void add_tables(const Publication& publication, std::vector<WantedTable>& wanted) {
  for (const PublishedTable& table : publication.tables)
    wanted.push_back({table.name, table.terms.wants_key_blocks()});
}

void check_name(const std::string& name, std::vector<std::string>& faults) {
  constexpr size_t longest = 128;
  if (name.empty() || name.size() > longest || name.find('=') != std::string::npos) {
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
  check_name(publication.name, faults);
  auto findings = review(publication, site.database(), faults);
  for (size_t i = 0; i < findings.size(); ++i) {
    const auto& name = publication.tables[i].name;
    if (findings[i].key_blocks) check_key_room(site, name, faults);
    if (!may_widen && !findings[i].narrow_columns.empty())
      faults.push_back(too_narrow(name, findings[i].narrow_columns));
  }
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
  if (faults.empty()) return findings;
  throw Error(Remedy::person,
              fmt::format("the publication {} has {}", publication.name, counted(faults.size(), "fault")),
              join(faults, "\n") + "\nNothing was changed. Mend the definition, and publish again.");
}

// Capture comes first and goes last, so no publication is ever without it.
void store_publication(Site& site, const Publication& publication) {
  const auto published_tables = [&] {
    std::vector<WantedTable> wanted;
    for (const Publication& each : Publications::all(site.store().read())) add_tables(each, wanted);
    return wanted;
  };
  auto old_and_new = published_tables();
  add_tables(publication, old_and_new);
  site.database().capture(old_and_new);

  auto store = site.store().write();
  const bool replaces = Publications::get(store, lower_case(publication.name)).has_value();
  Publications::put(store, publication, lower_case(publication.name));
  store.commit();
  if (replaces) site.database().capture(published_tables());
  tend_keys(site.workplace());
}

}  // namespace packmule
