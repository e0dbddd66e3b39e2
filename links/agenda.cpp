#include "links/agenda.hpp"

#include "links/ancestry.hpp"
#include "links/doubts.hpp"
#include "links/granting.hpp"
#include "links/positions.hpp"
#include "links/records.hpp"

namespace packmule {
namespace {

/// Whether it is a child that has yet to be asked which of its increments we may hold already.
bool must_answer_doubts(const std::vector<LinkId>& doubted, LinkId link, const Stream& stream,
                        BatchId position) {
  return stream.breakage.empty() && epoch_of(position.number) >= stream.epoch.count &&
         std::ranges::contains(doubted, link);
}

void check_positions(const Workplace& place, Snapshot& snapshot, const std::map<LinkId, BatchId>& applied) {
  const auto doubted = doubted_links(snapshot);
  std::vector<LinkId> troubled;
  const auto store = place.store.read();
  for (const auto& [link, position] : applied) {
    const Stream stream = stream_of(store, link);
    if (!leads_to(store, link, stream, position) || must_answer_doubts(doubted, link, stream, position))
      troubled.push_back(link);
  }
  if (troubled.empty()) return;
  auto change = place.store.write();
  for (const LinkId link : troubled) {
    change_stream(change, link, [&](Stream& stream) {
      if (!leads_to(change, link, stream, applied.at(link)))
        meet_strange_position(change, link, stream, applied.at(link));
      if (must_answer_doubts(doubted, link, stream, applied.at(link)))
        stream.break_off("this site was restored");
    });
  }
  change.commit();
}

}  // namespace

Agenda::Agenda(const Workplace& place, Snapshot& snapshot, Catalog& catalog)
    : links(Links::all(place.store.read())) {
  for (const Link& link : links) applied[link.id] = applied_batch(snapshot, link.id);
  check_positions(place, snapshot, applied);
  const auto store = place.store.read();
  due = holdings_due(store, catalog, links);
  for (const Link& link : links) {
    const Stream stream = stream_of(store, link.id);
    const BatchId position = applied.at(link.id);
    const bool is_new = position != stream.applied;
    has_applied = has_applied || is_new;
    if (!link.leads_to_child()) {
      parent = link;
      is_parent_cut_off = !stream.breakage.empty() || !stream.has_begun_epoch();
      if (!is_new || !stream.breakage.empty() || epoch_of(position.number) != stream.epoch.count) continue;
      const BatchHeader last = ArrivingBatches::get(store, link.id, position.number).value().header;
      if (last.errand == Errand::survey) survey = last;
    } else if (!stream.breakage.empty() && !stream.has_clone) {
      const auto changed = due.extract(link.id);
      openings[link.id] = changed ? changed.mapped() : granted(store, link.id);
      if (changed || mishap_of(store, link.id).has_hole) blind.insert(link.id);
      if (!stream.confirmed && !position.number) continue;
      suspects_restore = true;
      if (!Mishaps::get(store, link.id)) {
        warnings.emplace_back(
            Remedy::person,
            fmt::format("{} or this site was restored or copied: {}", link.peer.text(), stream.breakage),
            "The next few passes bring the link level. Then see: packmule conflicts");
      }
    } else if (is_new && begins_epoch(position.number)) {
      rulings.push_back(link.id);
    }
  }
}

}  // namespace packmule
