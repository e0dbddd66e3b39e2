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

struct Body {
  StagedBody staged;
  bool is_segment = false;
};

using Bodies = std::map<LinkId, std::vector<Body>>;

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

/// For the log's segments of this `group`, or with 0 for the whole of it.
void write_bodies(const Workplace& place, Snapshot& snapshot, const std::vector<Link>& links, ScannedLog& log,
                  uint32_t group, Press& press, Bodies& bodies) {
  Catalog catalog(place.store.read(), place.database);
  Downward downward(place, catalog, press, links, log, group);
  const auto parent = std::ranges::find(links, Way::up, &Link::way);
  std::optional<Upward> upward;
  if (parent != links.end() && group == (log.is_cut_for(*parent) ? parent->settings.group : 0))
    upward.emplace(press, parent->id, provided_tables(snapshot), log.gaps);
  if (upward || !downward.groups().empty()) {
    (group > 0 ? log.segments.at(group).netting : log.whole).each(snapshot, [&](const NetRows& net) {
      downward.route(net);
      if (upward) upward->route(net);
    });
  }
  downward.finish(snapshot);
  const auto add = [&](LinkId link, const std::vector<StagedBody>& staged) {
    for (const StagedBody& body : staged) bodies[link].push_back({body, group > 0});
  };
  if (upward) add(parent->id, upward->finish(catalog, snapshot));
  for (const auto& audience : downward.groups()) {
    for (const LinkId link : audience.links) add(link, audience.body.bodies());
  }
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
      const BatchId applied = found.applied.at(link.id);
      const auto owed = bodies.find(link.id);
      for (const Body& body : owed == bodies.end() ? std::span<const Body>() : owed->second) {
        // A parent's last batch answers all that its snapshot shows. A child may have written before its
        // latest apply.
        const BatchNumber base =
            link.leads_to_child() && !body.is_segment ? applied.number : stream.applied.number;
        add_batch(store, link.id, stream, body.staged,
                  {.id = {.token = token}, .base = base, .alone = body.is_segment}, now);
      }
      note_applied(store, link.id, stream, applied);
    });
  }
  LastScan::put(store, token);
  store.commit();
}

bool try_scan(const Workplace& place) {
  Token token = last_scan(place.store);
  auto snapshot = place.database.snapshot(token);
  const Survey found = survey(place, *snapshot);
  Bodies bodies;
  std::optional<ScannedLog> log;
  if (snapshot->may_have_changes() || found.has_loads)
    log.emplace(place.store.folder(), *snapshot, found.links);
  if (log && (!log->is_empty || found.has_loads)) {
    Press press(place.store);
    for (const auto& [group, segments] : log->segments)
      write_bodies(place, *snapshot, found.links, *log, group, press, bodies);
    write_bodies(place, *snapshot, found.links, *log, 0, press, bodies);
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

}  // namespace

bool scan(const Workplace& place) {
  return retrying([&] { return try_scan(place); });
}

}  // namespace packmule
