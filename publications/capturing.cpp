#include "publications/capturing.hpp"

#include "publications/edition.hpp"
#include "publications/member_index.hpp"
#include "publications/relations.hpp"

namespace packmule {

void capture_for(Store& store, Database& database, std::vector<Publication> publications) {
  for (const Publication& publication : Publications::all(store.read())) publications.push_back(publication);
  for (const Edition& edition : Editions::all(store.read())) publications.push_back(edition.publication);
  std::vector<WantedTable> wanted;
  for (const Publication& publication : publications)
    std::ranges::copy(tables_wanted_by(publication), std::back_inserter(wanted));
  // A database that was restored may be older than a table.
  std::erase_if(wanted, [&, names = database.table_names()](const WantedTable& table) {
    return !std::ranges::contains(names, table.name) && !database.describe(table.name);
  });
  if (std::ranges::any_of(wanted, &WantedTable::is_only_watched)) {
    // The log of a table is forgotten as it goes from being watched to being published, or back.
    auto change = store.write();
    doubt_subqueries(change);
    change.commit();
  }
  database.capture(wanted);
}

}  // namespace packmule
