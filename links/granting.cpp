#include "links/granting.hpp"

#include <set>

#include "publications/definitions.hpp"
#include "publications/difference.hpp"

namespace packmule {
namespace {

void write_definitions(const Transition& transition, Database& database, BodyWriter& body) {
  body.mark(ChunkKind::notice);  // Even if nothing else differs, the child's writes are judged by whether it
                                 // had this batch.
  for (const auto& [id, share] : *transition.to) {
    const auto earlier = transition.from->find(id);
    if (earlier == transition.from->end() || to_bytes(*earlier->second.view) != to_bytes(*share.view))
      body.define(define(*transition.to, share, database));
  }
  for (const auto& [id, share] : *transition.from) {
    if (!transition.to->contains(id))
      body.mark(share.gets_rows() ? ChunkKind::withdrawal : ChunkKind::release, id);
  }
}

}  // namespace

std::map<LinkId, Holdings> holdings_due(const StoreReader& store, Catalog& catalog,
                                        const std::vector<Link>& links) {
  std::map<LinkId, Holdings> due;
  for (const Link& link : links) {
    if (!link.leads_to_child()) continue;
    auto owed = catalog.holdings(Subscriptions::get(store, link.id).value());
    if (owed != granted(store, link.id)) due[link.id] = std::move(owed);
  }
  return due;
}

Audiences write_differences(const Workplace& place, Catalog& catalog, Press& press, Snapshot& snapshot,
                            const std::map<LinkId, Holdings>& due) {
  Audiences audiences(press);
  std::vector<Transition> transitions;
  std::map<std::pair<const Shares*, const Shares*>, Audience> known;
  for (const auto& [link, holdings] : due) {
    const Transition transition{&catalog.shares(granted(place.store.read(), link)),
                                &catalog.shares(holdings)};
    const auto [audience, is_new] = known.try_emplace({transition.from, transition.to});
    if (is_new) {
      audience->second = audiences.open();
      transitions.push_back(transition);
      write_definitions(transition, place.database, audiences.body(audience->second));
    }
    audiences.join(audience->second, link);
  }
  if (transitions.empty()) return audiences;
  // A table that only went up has not been kept level, so what the child has of it must give way.
  std::set<Audience> reloading;
  const auto start = [&](size_t i, const Share& share) {
    const auto audience = static_cast<Audience>(i);
    if (reloading.erase(audience) > 0) audiences.body(audience).end_whole(Gap::unseen);
    audiences.start(audience, share);
    const auto earlier = transitions[i].from->find(share.table->id);
    if (earlier == transitions[i].from->end() || earlier->second.gets_rows()) return;
    audiences.body(audience).begin_whole(Gap::unseen);
    reloading.insert(audience);
  };
  each_difference(catalog, snapshot, place.store.folder(), transitions, false,
                  {start, [&](size_t i, const Owed& owed, Row key) {
                     audiences.add(static_cast<Audience>(i), owed, key);
                   }});
  for (const Audience audience : reloading) audiences.body(audience).end_whole(Gap::unseen);
  audiences.cut();
  return audiences;
}

void record_grant(StoreWriter& store, const Catalog& catalog, LinkId link, const Grant& grant) {
  for (const Holding& holding : grant.holdings) {
    if (!store.get(store_key(ShelfName::editions, holding.edition)))
      Editions::put(store, catalog.edition(holding.edition), holding.edition);
  }
  auto grants = Grants::get(store, link).value_or(std::vector<Grant>());
  grants.push_back(grant);
  Grants::put(store, grants, link);
}

}  // namespace packmule
