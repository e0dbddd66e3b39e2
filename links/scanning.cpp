// A scan commits a token to the database, publishes its batches under that token in the store, and only then
// trims the log. Killed at any point, it leaves the store naming a token that the database still has, with
// every change after it. So a crash never looks like a restore, and a restore always shows.
#include "links/scanning.hpp"

#include "delivery/inbox.hpp"
#include "links/downward.hpp"
#include "links/records.hpp"
#include "links/upward.hpp"

namespace packmule {
namespace {

using Bodies = std::map<LinkId, StagedBody>;

/// The links as the snapshot shows them.
struct Survey {
  std::vector<Link> links;
  std::map<LinkId, BatchId> applied;
  bool has_loads = false;
  bool has_applied = false;
};

Survey survey(const Workplace& place, Snapshot& snapshot) {
  const auto store = place.store.read();
  Survey found{Links::all(store)};
  for (const Link& link : found.links) {
    const Stream stream = stream_of(store, link.id);
    const BatchId applied = found.applied[link.id] = applied_batch(snapshot, link.id);
    found.has_loads = found.has_loads || (link.leads_to_child() && !stream.made.number);
    found.has_applied = found.has_applied || applied != stream.applied;
  }
  return found;
}

Bodies write_bodies(const Workplace& place, Snapshot& snapshot, const std::vector<Link>& links,
                    Press& press) {
  Netting netting(place.store.folder());
  std::map<LinkId, Heard> heard;
  snapshot.read_log([&](const LogEntry& entry) {
    if (!links.empty()) netting.add(entry);
    if (!entry.arrival.link) return;
    Heard& from = heard[entry.arrival.link];
    if (entry.arrival.settle) return;  // It is settled whether it crossed or not.
    from.earliest_base = std::min(from.earliest_base, entry.arrival.base);
    from.tables.insert(entry.table->id);
  });

  Catalog catalog(place.store.read(), place.database);
  Downward downward(place, catalog, press, links, heard);
  const auto parent = std::ranges::find(links, Way::up, &Link::way);
  std::optional<Upward> upward;
  if (parent != links.end()) upward.emplace(press, parent->id, provided_tables(snapshot));
  netting.each(snapshot, [&](const NetRows& net) {
    downward.route(net);
    if (upward) upward->route(net);
  });
  downward.finish(snapshot);

  Bodies bodies;
  if (upward) bodies[parent->id] = upward->finish();
  for (const auto& group : downward.groups()) {
    for (const LinkId link : group.links) bodies[link] = group.body.body();
  }
  std::erase_if(bodies, [](const auto& each) { return !each.second.id; });
  return bodies;
}

void note_applied(StoreWriter& store, LinkId link, Stream& stream, BatchId applied) {
  if (applied == stream.applied) return;
  if (applied.number <= stream.applied.number)
    return stream.break_off("the database has lost batches that it had applied: it was restored");
  stream.applied = applied;
  ++stream.news;
  forget_arrivals(store, link, applied.number);
}

void publish(StoreWriter& store, const Survey& found, const Bodies& bodies, Token token, Time now) {
  for (const Link& link : found.links) {
    change_stream(store, link.id, [&](Stream& stream) {
      // A parent answers all that its snapshot shows. A child may have written before its latest apply.
      const BatchId applied = found.applied.at(link.id);
      const BatchNumber base = link.leads_to_child() ? applied.number : stream.applied.number;
      if (const auto body = bodies.find(link.id); body != bodies.end())
        add_batch(store, link.id, stream, body->second, token, base, now);
      note_applied(store, link.id, stream, applied);
    });
  }
  LastScan::put(store, token);
  store.commit();
}

}  // namespace

bool scan(const Workplace& place) {
  Token token = last_scan(place.store);
  auto snapshot = place.database.snapshot(token);
  const Survey found = survey(place, *snapshot);
  Bodies bodies;
  if (snapshot->has_changes() || found.has_loads) {
    Press press(place.store);
    bodies = write_bodies(place, *snapshot, found.links, press);
    token = place.random.draw<Token>();
    snapshot->commit(token);
    auto store = place.store.write();
    press.staging.finish(store);
    publish(store, found, bodies, token, place.clock.now());
  } else if (found.has_applied) {
    auto store = place.store.write();
    publish(store, found, bodies, token, place.clock.now());
  }
  snapshot.reset();
  place.database.trim(token);
  return !bodies.empty() || found.has_applied;
}

}  // namespace packmule
