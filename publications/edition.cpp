#include "publications/edition.hpp"

#include <algorithm>
#include <set>

#include "store/fingerprint.hpp"

namespace packmule {

EditionId id_of(const Edition& edition) { return {fingerprint(to_bytes(edition))}; }

Table view_of(const PublishedTable& published, const Table& table) {
  Table view{.id = table.id,
             .name = table.name,
             .key_width = table.key_width,
             .key_blocks = table.key_blocks && published.terms.wants_key_blocks(),
             .purges = !published.terms.deletes,
             .dialect = table.dialect};
  const Rules rules = rules_for(published, table);
  for (const ColumnIndex column : visible_columns(published, table))
    view.columns.emplace_back(table.columns[column]).rule = rules[column];
  for (Column& column : view.columns) {
    if (!column.rule.clock.empty() && !view.find(column.rule.clock))
      column.rule = {};  // With no clock, the child never wins.
  }
  return view;
}

Holdings granted(const StoreReader& store, LinkId link) {
  const auto grants = Grants::get(store, link);
  return grants ? grants->back().holdings : Holdings();
}

std::vector<Holdings> granted_since(const StoreReader& store, LinkId link, BatchNumber base) {
  std::vector<Holdings> found;
  for (const Grant& grant : Grants::get(store, link).value_or(std::vector<Grant>())) {
    if (grant.from <= base) found.clear();
    found.push_back(grant.holdings);
  }
  return found;
}

void forget_grants(StoreWriter& store, LinkId link, BatchNumber freed) {
  auto grants = Grants::get(store, link);
  if (!grants) return;
  while (grants->size() > 1 && (*grants)[1].from <= freed) grants->erase(grants->begin());
  Grants::put(store, *grants, link);
}

bool forget_editions(StoreWriter& store) {
  std::set<std::string> named;
  for (const auto& grants : Grants::all(store)) {
    for (const Grant& grant : grants) {
      for (const Holding& holding : grant.holdings)
        named.insert(store_key(ShelfName::editions, holding.edition));
    }
  }
  std::vector<std::string> unnamed;
  const auto shelf = store_key(ShelfName::editions);
  store.walk(shelf, shelf, [&](StoreReader::Entry entry) {
    if (!named.contains(std::string(entry.key))) unnamed.emplace_back(entry.key);
    return true;
  });
  for (const auto& key : unnamed) store.erase(key);
  return !unnamed.empty();
}

}  // namespace packmule
