#include "publications/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.hpp"
#include "store/fingerprint.hpp"

namespace packmule {
namespace {

/// Far above any that capture gives.
constexpr uint64_t first_rehearsed_id = 1U << 23;

void add_claim(Share& share, const Claim& claim) {
  if (!std::ranges::contains(share.claims, claim.stake, &Claim::stake)) share.claims.push_back(claim);
}

void unite(std::vector<ColumnIndex>& columns, const std::vector<ColumnIndex>& more) {
  std::vector<ColumnIndex> both;
  std::ranges::set_union(columns, more, std::back_inserter(both));
  columns = both;
}

/// A column that the table has lost since is left out.
Share share_of(const Table& table, const Table& view, const Terms& terms) {
  Share share{.table = &table, .view = &view, .terms = terms, .rules = Rules(table.width())};
  for (ColumnIndex i = 0; i < table.width(); ++i) {
    const auto shown = view.find(table.columns[i].id);
    if (!shown) continue;
    share.visible.push_back(i);
    if (!table.columns[i].generated) share.sent.push_back(i);
    share.rules[i] = view.columns[*shown].rule;
  }
  return share;
}

}  // namespace

Claim claim_on(const Selection& selection, const std::string& value) {
  if (!selection.is_split || value.empty()) return {&selection, "", {selection.fingerprint}};
  return {&selection, value, {fingerprint(to_bytes(selection.fingerprint) + value)}};
}

bool Share::is_whole() const {
  return std::ranges::any_of(claims, [](const Claim& claim) {
    return claim.selection->criteria == Criteria{} && claim.selection->has_roots();
  });
}

bool Share::is_related() const {
  return std::ranges::any_of(claims, [](const Claim& claim) { return claim.selection->is_related(); });
}

Catalog::Catalog(const StoreReader& store, Database& database) : database_(database) {
  for (Publication& publication : Publications::all(store))
    publications_[lower_case(publication.name)] = publication;
  for (const Edition& edition : Editions::all(store)) editions_[id_of(edition)] = edition;
  for (const Table& table : database.captured()) {
    if (table.is_only_watched()) {
      watched_[lower_case(table.name)] = table.id;
      continue;
    }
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

TableId Catalog::id_of_any(const std::string& name) const {
  const auto watched = watched_.find(lower_case(name));
  return watched == watched_.end() ? captured(name).id : watched->second;
}

const Table& Catalog::captured(const std::string& name, TableId id) const {
  if (const Table* table = id ? find(id) : find(name)) return *table;
  throw Error(Remedy::person,
              fmt::format("{} is published, but not captured: the database was restored or replaced", name),
              "Nothing is lost. Create the table if it is missing, or take it out of its publication. Then "
              "publish again.");
}

Rules Catalog::rules_of(const Table& table) const {
  for (const auto& [name, publication] : publications_) {
    const auto published = std::ranges::find(publication.tables, table.name, &PublishedTable::name);
    if (published != publication.tables.end()) return rules_for(*published, table);
  }
  return table.rules();
}

void Catalog::rehearse(const Publication& publication) {
  publications_[lower_case(publication.name)] = publication;
  present_editions_.erase(lower_case(publication.name));
  for (const PublishedTable& published : publication.tables) {
    if (find(published.name) != nullptr) continue;
    Table table = database_.describe(published.name).value().table;
    table.id = ids_[lower_case(table.name)] = {first_rehearsed_id + tables_.size()};
    table.number_columns({});
    tables_[table.id] = table;
  }
}

Holdings Catalog::holdings(const std::vector<Subscription>& subscriptions) {
  Holdings holdings;
  for (const auto& [name, value] : subscriptions) {
    EditionId& id = present_editions_[lower_case(name)];
    if (!id) {
      Edition edition{publications_.at(lower_case(name))};
      for (const PublishedTable& published : edition.publication.tables)
        edition.views.push_back(view_of(published, captured(published.name)));
      id = id_of(edition);
      editions_.try_emplace(id, std::move(edition));
    }
    holdings.push_back({id, value.value_or("")});
  }
  return holdings;
}

const std::deque<Selection>& Catalog::selections(EditionId id) {
  if (const auto known = selections_.find(id); known != selections_.end()) return known->second;
  std::vector<const Table*> tables;
  for (const Table& view : edition(id).views) tables.push_back(&captured(view.name, view.id));
  return selections_[id] = select_rows(edition(id).publication, tables);
}

const Shares& Catalog::shares(const Holdings& holdings) {
  if (const auto known = shares_.find(holdings); known != shares_.end()) return known->second;
  Shares shares;
  for (const Holding& holding : holdings) add_claims(holding, shares);
  return shares_[holdings] = std::move(shares);
}

void Catalog::add_claims(const Holding& holding, Shares& shares) {
  const Edition& held = edition(holding.edition);
  for (size_t i = 0; i < held.views.size(); ++i) {
    const Selection& selection = selections(holding.edition)[i];
    const Table& table = *selection.table;
    const Share fresh = share_of(table, held.views[i], held.publication.tables[i].terms);
    Share& share = shares.try_emplace(table.id, fresh).first->second;
    if (share.visible != fresh.visible || share.terms != fresh.terms || share.rules != fresh.rules) {
      throw Error(
          Remedy::person,
          fmt::format("these publications give {} different columns, directions or rules", table.name),
          "Nothing was changed. One child has one form of each table: make them agree, or choose one.");
    }
    add_claim(share, claim_on(selection, holding.value));
  }
}

Shares Catalog::widest_shares(const std::vector<Holdings>& grants) {
  Shares widest;
  for (auto grant = grants.rbegin(); grant != grants.rend(); ++grant) {
    for (const auto& [id, earlier] : shares(*grant)) {
      Share& share = widest.try_emplace(id, earlier).first->second;
      if (earlier.terms.direction == Direction::down) continue;
      if (share.terms.direction == Direction::down) share = earlier;
      for (const Claim& claim : earlier.claims) add_claim(share, claim);
      unite(share.visible, earlier.visible);
      unite(share.sent, earlier.sent);
      share.terms.handover = share.terms.handover || earlier.terms.handover;
      share.terms.deletes = share.terms.deletes && earlier.terms.deletes;
    }
  }
  return widest;
}

Filter& Catalog::filter(const Table& table, const Criteria& criteria) {
  auto& filter = filters_[{table.id, criteria}];
  if (!filter) filter = database_.filter(table, criteria);
  return *filter;
}

Join& Catalog::join(const Selection& follower, const Lead& lead, Toward toward) {
  auto& join = joins_[{&lead, toward}];
  const Selection& found = toward == Toward::followed ? *lead.followed : follower;
  if (!join)
    join = database_.join({*follower.table, *lead.followed->table, lead.follows, toward, found.inputs});
  return *join;
}

}  // namespace packmule
