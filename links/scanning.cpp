// A scan commits a token to the database, publishes its batches under that token in the store, and only then
// trims the log. Killed at any point, it leaves the store naming a token that the database still has, with
// every change after it. So a crash never looks like a restore, and a restore always shows.
#include "links/scanning.hpp"

#include "links/ancestry.hpp"
#include "links/answering.hpp"
#include "links/downward.hpp"
#include "links/granting.hpp"
#include "links/harvest.hpp"
#include "links/history.hpp"
#include "links/keys.hpp"
#include "links/metered_snapshot.hpp"
#include "links/records.hpp"
#include "links/restores.hpp"
#include "links/surveying.hpp"
#include "links/upward.hpp"

namespace packmule {
namespace {

struct Outcome {
  bool has_news = false;
  bool has_reopened = false;
};

class Scan {
 public:
  Scan(const Workplace& place, const Errands& errands)
      : place_(place),
        errands_(errands),
        previous_(last_scan(place.store)),
        token_(previous_),
        snapshot_(metered(place.database.snapshot(previous_), place.database, place.report)),
        catalog_(place.store.read(), place.database),
        agenda_(place, *snapshot_, catalog_) {}

  Outcome run() {
    const bool must_look = agenda_.calls_for_batches() || !errands_.surveys.empty() ||
                           !errands_.script_links.empty() || are_subqueries_in_doubt(place_.store.read());
    std::optional<ScannedLog> log;
    if (must_look || snapshot_->may_have_changes())
      log.emplace(place_.store.folder(), *snapshot_, catalog_, agenda_.links);
    if (must_look || (log && !log->is_empty)) {
      Press press(place_.store);
      IndexJournal journal(place_.store);
      token_ = place_.random.draw<Token>();
      write_bodies(*log, press, journal);
      write_errands(press);
      Records records = Trail::read(*snapshot_).after(previous_, token_, harvest_.last_made_up());
      if (column_watch_) column_watch_->keep(records);
      snapshot_->commit(token_, records);
      auto store = place_.store.write();
      press.staging.finish(store);
      journal.publish(store);
      harvest_.publish(store, catalog_, previous_, token_);
    } else if (agenda_.has_applied) {
      auto store = place_.store.write();
      harvest_.publish(store, catalog_, previous_, token_);
    }
    for (const Error& warning : agenda_.warnings) place_.report.warning(warning);
    return {!harvest_.empty() || agenda_.has_applied, agenda_.suspects_restore};
  }

 private:
  /// A link that gets a new epoch is still routed to, so that its batches tell what the child has missed.
  void write_bodies(ScannedLog& log, Press& press, IndexJournal& journal) {
    std::set<const Shares*> held;
    std::set<const Shares*> owed;
    for (const auto& [link, holdings] : agenda_.openings) {
      if (!log.gaps.empty()) agenda_.blind.insert(link);
      owed.insert(&catalog_.shares(holdings));
    }
    for (const Link& link : agenda_.links) {
      if (agenda_.blind.contains(link.id)) continue;
      routed_.push_back(link);
      const Shares& shares = catalog_.shares(granted(place_.store.read(), link.id));
      held.insert(&shares);
      owed.insert(agenda_.due.contains(link.id) ? &catalog_.shares(agenda_.due.at(link.id)) : &shares);
    }
    Tracker tracker(catalog_, place_.store, journal, held);
    if (!tracker.is_idle()) log.whole.join_segments();
    tracker.plan(*snapshot_, log.touched, log.gaps, log.whole);
    for (const auto& [group, segments] : log.segments) write_changes(log, group, press, tracker);
    write_changes(log, 0, press, tracker);
    harvest_.keep(write_differences(place_, catalog_, press, *snapshot_, agenda_.due), Role::grant);
    Tracker(catalog_, place_.store, journal, owed).index_what_is_new(*snapshot_, tracker, log.gaps);
  }

  /// For the log's segments of this `group`, or with 0 for the whole of it.
  void write_changes(ScannedLog& log, uint32_t group, Press& press, Tracker& tracker) {
    const Role role = group > 0 ? Role::segment : Role::rest;
    Downward downward(place_, catalog_, press, routed_, log, group, tracker);
    const auto& parent = agenda_.parent;
    std::optional<Upward> upward;
    if (parent && group == (log.is_cut_for(*parent) ? parent->settings.group : 0)) {
      const BatchNumber base = stream_of(place_.store.read(), parent->id).applied.number;
      const Bindings bindings = provided_tables(*snapshot_);
      upward.emplace(press, parent->id, mappings_of(bindings, catalog_, base), log.gaps,
                     column_watch_.emplace(bindings));
    }
    if (upward || !downward.is_idle()) {
      Headway headway{"packing", "change"};
      (group > 0 ? log.segments.at(group).netting : log.whole).each(*snapshot_, [&](const NetRows& net) {
        downward.route(net);
        if (upward) upward->route(net);
        headway.count += net.size();
        place_.report.headway(headway.with_share(net.entries_read, net.entries_in_all));
      });
    }
    harvest_.keep(downward.finish(*snapshot_), role);
    if (!upward) return;
    if (agenda_.is_parent_cut_off && upward->has_offers(catalog_)) {
      note_hole(parent->id);  // The answer has checksums, and so costs less than an offer.
    } else {
      upward->write_offers(catalog_, *snapshot_);
    }
    for (const StagedBody& body : upward->finish()) harvest_.keep(parent->id, body, role);
  }

  void note_hole(LinkId link) {
    auto store = place_.store.write();
    Mishap mishap = mishap_of(store, link);
    mishap.has_hole = true;
    Mishaps::put(store, mishap, link);
    store.commit();
  }

  void keep_record(Press& press, const std::vector<LinkId>& links, Role role, ChunkKind kind,
                   std::string record) {
    if (links.empty()) return;
    BodyWriter body(press, Way::down);
    body.mark(kind, {}, std::move(record));
    body.cut();
    for (const LinkId link : links) harvest_.keep(link, body.bodies().front(), role);
  }

  void write_errands(Press& press) {
    keep_record(press, agenda_.rulings, Role::script, ChunkKind::notice, {});
    keep_record(press, errands_.script_links, Role::script, ChunkKind::script,
                to_bytes(Script{token_, errands_.script}));
    std::map<LinkId, SurveyOrder> orders;
    for (const auto& [link, aim] : errands_.surveys)
      orders[link] = {aim,
                      agenda_.due.contains(link) ? agenda_.due.at(link) : granted(place_.store.read(), link)};
    for (const auto& [link, holdings] : agenda_.openings)
      orders[link] = {Aim::recover, holdings, agenda_.applied.at(link)};
    for (const auto& [link, body] : write_surveys(place_, catalog_, press, *snapshot_, token_, orders))
      harvest_.keep(link, body, agenda_.openings.contains(link) ? Role::opening : Role::survey);
    if (!agenda_.survey) return;
    const LinkId parent = agenda_.parent->id;
    harvest_.keep(parent,
                  write_findings(place_, catalog_, press, *snapshot_, parent, *agenda_.survey, token_,
                                 harvest_.preview(parent, token_)),
                  Role::findings);
  }

  const Workplace& place_;
  const Errands& errands_;
  Token previous_;
  Token token_;
  std::unique_ptr<Snapshot> snapshot_;
  Catalog catalog_;
  Agenda agenda_;
  std::vector<Link> routed_;
  std::optional<ColumnWatch> column_watch_;
  Harvest harvest_{place_, agenda_};
};

bool scan_once(const Workplace& place, const Errands& errands) {
  const Outcome outcome = retrying([&] { return Scan(place, errands).run(); });
  fold_journal(place.store);
  if (outcome.has_reopened) leap_keys(place);
  return outcome.has_news;
}

}  // namespace

bool scan_in_passing(const Workplace& place, const Errands& errands) {
  fold_journal(place.store);
  try {
    return scan_once(place, errands);
  } catch (const OutOfStep& sign) {
    meet_restore(place, sign);
  }
  scan_once(place, errands);
  return true;
}

bool scan(const Workplace& place, const Errands& errands) {
  const bool has_news = scan_in_passing(place, errands);
  place.database.trim(last_scan(place.store));
  return has_news;
}

}  // namespace packmule
