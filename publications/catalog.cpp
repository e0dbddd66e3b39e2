#include "publications/catalog.hpp"

#include "model/text.hpp"

namespace packmule {

bool Share::is_whole() const {
  return std::ranges::any_of(claims, [](const Claim& claim) { return claim.criteria == Criteria{}; });
}

Catalog::Catalog(const StoreReader& store, Database& database) : database_(database) {
  for (Publication& publication : Publications::all(store))
    publications_[lower_case(publication.name)] = publication;
  for (const Table& table : database.captured()) {
    tables_[table.id] = table;
    ids_[lower_case(table.name)] = table.id;
  }
}

const Table* Catalog::find(TableId table) const {
  const auto found = tables_.find(table);
  return found == tables_.end() ? nullptr : &found->second;
}

const Table* Catalog::find(std::string_view name) const {
  const auto id = ids_.find(lower_case(name));
  return id == ids_.end() ? nullptr : find(id->second);
}

Rules Catalog::rules_of(const Table& table) const {
  for (const auto& [name, publication] : publications_) {
    const auto published = std::ranges::find(publication.tables, table.name, &PublishedTable::name);
    if (published != publication.tables.end()) return rules_for(*published, table);
  }
  return table.rules();
}

const Shares& Catalog::shares(const std::vector<Subscription>& subscriptions) {
  if (const auto known = shares_.find(subscriptions); known != shares_.end()) return known->second;
  Shares shares;
  for (const Subscription& subscription : subscriptions) add_claims(subscription, shares);
  return shares_[subscriptions] = std::move(shares);
}

void Catalog::add_claims(const Subscription& subscription, Shares& shares) const {
  for (const PublishedTable& published : publications_.at(lower_case(subscription.publication)).tables) {
    if (find(published.name) == nullptr) {
      throw Error(Remedy::person,
                  fmt::format("{} is published, but not captured: the database was restored or replaced",
                              published.name),
                  "Put back the newer copy, or see docs/sqlite.md, \"Starting afresh\".");
    }
    const Table& table = *find(published.name);
    Share fresh{.table = &table,
                .visible = visible_columns(published, table),
                .terms = published.terms,
                .rules = rules_for(published, table)};
    std::ranges::copy_if(fresh.visible, std::back_inserter(fresh.sent),
                         [&](ColumnIndex i) { return !table.columns[i].generated; });
    Share& share = shares.try_emplace(table.id, fresh).first->second;
    if (share.visible != fresh.visible || share.terms != fresh.terms || share.rules != fresh.rules) {
      throw Error(
          Remedy::person,
          fmt::format("these publications give {} different columns, directions or rules", table.name),
          "Nothing was changed. One child has one form of each table: make them agree, or choose one.");
    }
    share.claims.push_back({published.criteria, subscription.value.value_or("")});
  }
}

Filter& Catalog::filter(const Table& table, const Criteria& criteria) {
  auto& filter = filters_[{table.id, criteria}];
  if (!filter) filter = database_.filter(table, criteria);
  return *filter;
}

}  // namespace packmule
