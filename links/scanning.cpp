// A scan commits a token to the database, publishes its batches under that token in the store, and only then
// trims the log. Killed at any point, it leaves the store naming a token that the database still has, with
// every change after it. So a crash never looks like a restore, and a restore always shows.
#include "links/scanning.hpp"

#include "delivery/epochs.hpp"
#include "links/agenda.hpp"
#include "links/ancestry.hpp"
#include "links/answering.hpp"
#include "links/downward.hpp"
#include "links/granting.hpp"
#include "links/history.hpp"
#include "links/keys.hpp"
#include "links/positions.hpp"
#include "links/records.hpp"
#include "links/restores.hpp"
#include "links/upward.hpp"

namespace packmule {
namespace {

class Scan {
 public:
  Scan(const Workplace& place, const Errands& errands)
      : place_(place),
        errands_(errands),
        previous_(last_scan(place.store)),
        token_(previous_),
        snapshot_(place.database.snapshot(previous_)),
        catalog_(place.store.read(), place.database),
        agenda_(place, *snapshot_, catalog_) {}

  bool run() {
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
      snapshot_->commit(token_, Trail::read(*snapshot_).after(previous_, token_, last_made_up()));
      auto store = place_.store.write();
      press.staging.finish(store);
      journal.publish(store);
      publish(store);
    } else if (agenda_.has_applied) {
      auto store = place_.store.write();
      publish(store);
    }
    return !bodies_.empty() || agenda_.has_applied;
  }

  bool has_reopened() const { return has_reopened_; }

 private:
  enum class Role { segment, rest, grant, script, survey, opening, findings };

  struct Body {
    StagedBody staged;
    Role role;
  };

  /// A link that gets a new epoch is still routed to, so that its batches tell what the child has missed.
  void write_bodies(ScannedLog& log, Press& press, IndexJournal& journal) {
    std::set<const Shares*> held;
    std::set<const Shares*> owed;
    for (const SurveyOrder& opening : agenda_.openings) {
      if (!log.gaps.empty()) agenda_.blind.insert(opening.link);
      owed.insert(&catalog_.shares(opening.holdings));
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
    keep(write_differences(place_, catalog_, press, *snapshot_, agenda_.due), Role::grant);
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
    if (agenda_.is_parent_cut_off && upward->has_offers(catalog_)) {
      note_hole(parent->id);  // The answer has checksums, and so costs less than an offer.
    } else {
      upward->write_offers(catalog_, *snapshot_);
    }
    for (const StagedBody& body : upward->finish()) bodies_[parent->id].push_back({body, role});
  }

  void note_hole(LinkId link) {
    auto store = place_.store.write();
    Mishap mishap = mishap_of(store, link);
    mishap.has_hole = true;
    Mishaps::put(store, mishap, link);
    store.commit();
  }

  void keep(const Audiences& audiences, Role role) {
    audiences.each_body([&](LinkId link, const StagedBody& body) { bodies_[link].push_back({body, role}); });
  }

  void keep_record(Press& press, const std::vector<LinkId>& links, Role role, ChunkKind kind,
                   std::string record) {
    if (links.empty()) return;
    BodyWriter body(press, Way::down);
    body.mark(kind, {}, std::move(record));
    body.cut();
    for (const LinkId link : links) bodies_[link].push_back({body.bodies().front(), role});
  }

  void write_errands(Press& press) {
    keep_record(press, agenda_.rulings, Role::rest, ChunkKind::notice, {});
    auto orders = agenda_.openings;
    for (const auto& [link, aim] : errands_.surveys) {
      if (std::ranges::find(orders, link, &SurveyOrder::link) != orders.end()) continue;
      orders.push_back(
          {link, aim,
           agenda_.due.contains(link) ? agenda_.due.at(link) : granted(place_.store.read(), link)});
    }
    for (const auto& [link, body] : write_surveys(place_, catalog_, press, *snapshot_, token_, orders))
      bodies_[link].push_back({body, opening_of(link) != nullptr ? Role::opening : Role::survey});
    keep_record(press, errands_.script_links, Role::script, ChunkKind::script,
                to_bytes(Script{token_, errands_.script}));
    if (!agenda_.survey) return;
    const LinkId parent = agenda_.parent->id;
    const StagedBody findings = write_findings(place_, catalog_, press, *snapshot_, parent, *agenda_.survey,
                                               token_, fresh_batches(parent));
    bodies_[parent].push_back({findings, Role::findings});
  }

  const SurveyOrder* opening_of(LinkId link) const {
    const auto found = std::ranges::find(agenda_.openings, link, &SurveyOrder::link);
    return found == agenda_.openings.end() ? nullptr : &*found;
  }

  /// As they will be published.
  std::vector<MadeBatch> fresh_batches(LinkId link) {
    std::vector<MadeBatch> batches;
    BatchId last = stream_of(place_.store.read(), link).made;
    for (const Body& body : bodies_[link]) {
      batches.push_back(
          {{.id = {last.number.next(), token_}, .previous = last.token, .size = body.staged.size},
           body.staged.id});
      last = batches.back().header.id;
    }
    return batches;
  }

  bool answers_opening() const { return agenda_.survey && begins_epoch(agenda_.survey->id.number); }

  std::optional<BatchNumber> last_made_up() {
    if (!agenda_.parent || !bodies_.contains(agenda_.parent->id)) return std::nullopt;
    return answers_opening() ? agenda_.survey->id.number
                             : fresh_batches(agenda_.parent->id).back().header.id.number;
  }

  void publish(StoreWriter& store) {
    std::vector<Error> warnings;
    for (const Link& link : agenda_.links) {
      change_stream(store, link.id, [&](Stream& stream) {
        if (opening_of(link.id) != nullptr && (stream.confirmed || stream.applied.number)) {
          has_reopened_ = true;
          if (!Mishaps::get(store, link.id))
            warnings.emplace_back(Remedy::person, fmt::format("{}: {}", link.peer.text(), stream.breakage),
                                  "The next few passes bring the link level. Then see: packmule conflicts");
        }
        if (bodies_.contains(link.id)) {
          for (const Body& body : bodies_.at(link.id)) add(store, link, stream, body);
        }
        note_applied(store, link, stream, agenda_.applied.at(link.id), place_.clock.now());
      });
    }
    LastScan::put(store, token_);
    record_scan(store, previous_, token_, place_.clock.now());
    store.commit();
    for (const Error& warning : warnings) place_.report.warning(warning);
  }

  void add(StoreWriter& store, const Link& link, Stream& stream, const Body& body) {
    const Role role = body.role;
    const Time now = place_.clock.now();
    const bool is_answer = role == Role::findings && answers_opening();
    if (role == Role::opening) open_epoch(store, link.id, stream, {stream.spent_epoch + 1, token_}, now);
    if (is_answer)
      restart_sending(store, link.id, stream,
                      {{agenda_.survey->id.number.value - 1}, agenda_.survey->previous}, now);
    // A parent's last batches answer all that its snapshot shows. A child may have written before its latest
    // apply.
    const bool answers_snapshot = link.leads_to_child() ? role != Role::segment : role == Role::findings;
    add_batch(store, link.id, stream, body.staged,
              {.id = {.token = token_},
               .base = answers_snapshot ? agenda_.applied.at(link.id).number : stream.applied.number,
               .alone = role == Role::segment,
               .redefines = role == Role::grant || role == Role::opening,
               .errand = role < Role::script      ? Errand::none
                         : role == Role::script   ? Errand::script
                         : role == Role::findings ? Errand::findings
                                                  : Errand::survey},
              now);
    if (is_answer) stream.voice = stream.made;
    if (role == Role::survey) stream.last_survey = stream.made.number;
    if (role == Role::grant)
      record_grant(store, catalog_, link.id, {stream.made.number, agenda_.due.at(link.id)});
    if (role != Role::opening) return;
    record_grant(store, catalog_, link.id, {stream.made.number, opening_of(link.id)->holdings});
    if (agenda_.blind.contains(link.id)) stream.complete_from = stream.made.number;
  }

  const Workplace& place_;
  const Errands& errands_;
  Token previous_;
  Token token_;
  std::unique_ptr<Snapshot> snapshot_;
  Catalog catalog_;
  Agenda agenda_;
  std::vector<Link> routed_;
  std::map<LinkId, std::vector<Body>> bodies_;
  bool has_reopened_ = false;
};

bool scan_once(const Workplace& place, const Errands& errands) {
  bool has_reopened = false;
  const bool has_news = retrying([&] {
    Scan scan(place, errands);
    const bool found = scan.run();
    has_reopened = scan.has_reopened();
    return found;
  });
  fold_journal(place.store);
  if (has_reopened) leap_keys(place);
  return has_news;
}

}  // namespace

bool scan_in_passing(const Workplace& place, const Errands& errands) {
  fold_journal(place.store);
  try {
    return scan_once(place, errands);
  } catch (const OutOfStep&) {
    meet_restore(place);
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
