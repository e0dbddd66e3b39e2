// A scan commits a token to the database, publishes its batches under that token in the store, and only then
// trims the log. Killed at any point, it leaves the store naming a token that the database still has, with
// every change after it. So a crash never looks like a restore, and a restore always shows.
#include "links/scanning.hpp"

#include "delivery/inbox.hpp"
#include "links/downward.hpp"
#include "links/granting.hpp"
#include "links/records.hpp"
#include "links/upward.hpp"

namespace packmule {
namespace {

void note_applied(StoreWriter& store, LinkId link, Stream& stream, BatchId applied) {
  if (applied == stream.applied) return;
  if (applied.number <= stream.applied.number)
    return stream.break_off("the database has lost batches that it had applied: it was restored");
  stream.applied = applied;
  ++stream.news;
  forget_arrivals(store, link, applied.number);
}

class Scan {
 public:
  explicit Scan(const Workplace& place)
      : place_(place),
        token_(last_scan(place.store)),
        snapshot_(place.database.snapshot(token_)),
        catalog_(place.store.read(), place.database) {
    const auto store = place.store.read();
    links_ = Links::all(store);
    due_ = holdings_due(store, catalog_, links_);
    must_look_ = !due_.empty() || are_subqueries_in_doubt(store);
    for (const Link& link : links_) {
      applied_[link.id] = applied_batch(*snapshot_, link.id);
      has_applied_ = has_applied_ || applied_[link.id] != stream_of(store, link.id).applied;
    }
  }

  bool run() {
    std::optional<ScannedLog> log;
    if (must_look_ || snapshot_->may_have_changes())
      log.emplace(place_.store.folder(), *snapshot_, catalog_, links_);
    if (must_look_ || (log && !log->is_empty)) {
      Press press(place_.store);
      IndexJournal journal(place_.store);
      write_bodies(*log, press, journal);
      token_ = place_.random.draw<Token>();
      snapshot_->commit(token_);
      auto store = place_.store.write();
      press.staging.finish(store);
      journal.publish(store);
      publish(store);
    } else if (has_applied_) {
      auto store = place_.store.write();
      publish(store);
    }
    return !bodies_.empty() || has_applied_;
  }

 private:
  enum class Role { segment, rest, grant };

  struct Body {
    StagedBody staged;
    Role role;
  };

  void write_bodies(ScannedLog& log, Press& press, IndexJournal& journal) {
    std::set<const Shares*> held;
    std::set<const Shares*> owed;
    for (const Link& link : links_) {
      const Shares& shares = catalog_.shares(granted(place_.store.read(), link.id));
      held.insert(&shares);
      owed.insert(due_.contains(link.id) ? &catalog_.shares(due_.at(link.id)) : &shares);
    }
    Tracker tracker(catalog_, place_.store, journal, held);
    if (!tracker.is_idle()) log.whole.join_segments();
    tracker.plan(*snapshot_, log.touched, log.gaps, log.whole);
    for (const auto& [group, segments] : log.segments) write_changes(log, group, press, tracker);
    write_changes(log, 0, press, tracker);
    keep(write_differences(place_, catalog_, press, *snapshot_, due_), Role::grant);
    Tracker(catalog_, place_.store, journal, owed).index_what_is_new(*snapshot_, tracker, log.gaps);
  }

  /// For the log's segments of this `group`, or with 0 for the whole of it.
  void write_changes(ScannedLog& log, uint32_t group, Press& press, Tracker& tracker) {
    const Role role = group > 0 ? Role::segment : Role::rest;
    Downward downward(place_, catalog_, press, links_, log, group, tracker);
    const auto parent = std::ranges::find(links_, Way::up, &Link::way);
    std::optional<Upward> upward;
    if (parent != links_.end() && group == (log.is_cut_for(*parent) ? parent->settings.group : 0)) {
      const BatchNumber base = stream_of(place_.store.read(), parent->id).applied.number;
      upward.emplace(press, parent->id, mappings_of(provided_tables(*snapshot_), catalog_, base), log.gaps);
    }
    if (upward || !downward.is_idle()) {
      (group > 0 ? log.segments.at(group).netting : log.whole).each(*snapshot_, [&](const NetRows& net) {
        downward.route(net);
        if (upward) upward->route(net);
      });
    }
    keep(downward.finish(*snapshot_), role);
    if (!upward) return;
    for (const StagedBody& body : upward->finish(catalog_, *snapshot_))
      bodies_[parent->id].push_back({body, role});
  }

  void keep(const Audiences& audiences, Role role) {
    audiences.each_body([&](LinkId link, const StagedBody& body) { bodies_[link].push_back({body, role}); });
  }

  void publish(StoreWriter& store) {
    for (const Link& link : links_) {
      change_stream(store, link.id, [&](Stream& stream) {
        if (bodies_.contains(link.id)) add_batches(store, link, stream);
        note_applied(store, link.id, stream, applied_.at(link.id));
      });
    }
    LastScan::put(store, token_);
    store.commit();
  }

  void add_batches(StoreWriter& store, const Link& link, Stream& stream) {
    for (const auto& [body, role] : bodies_.at(link.id)) {
      // A parent's last batches answer all that its snapshot shows. A child may have written before its
      // latest apply.
      const BatchNumber base = link.leads_to_child() && role != Role::segment ? applied_.at(link.id).number
                                                                              : stream.applied.number;
      add_batch(store, link.id, stream, body,
                {.id = {.token = token_},
                 .base = base,
                 .alone = role == Role::segment,
                 .redefines = role == Role::grant},
                place_.clock.now());
      if (role == Role::grant) record_grant(store, catalog_, link.id, {stream.made.number, due_.at(link.id)});
    }
  }

  const Workplace& place_;
  Token token_;
  std::unique_ptr<Snapshot> snapshot_;
  Catalog catalog_;
  std::vector<Link> links_;
  std::map<LinkId, Holdings> due_;
  std::map<LinkId, BatchId> applied_;  // As the snapshot shows it.
  bool must_look_ = false;
  bool has_applied_ = false;
  std::map<LinkId, std::vector<Body>> bodies_;
};

}  // namespace

bool scan_in_passing(const Workplace& place) {
  fold_journal(place.store);
  const bool has_news = retrying([&] { return Scan(place).run(); });
  fold_journal(place.store);
  return has_news;
}

bool scan(const Workplace& place) {
  const bool has_news = scan_in_passing(place);
  place.database.trim(last_scan(place.store));
  return has_news;
}

}  // namespace packmule
