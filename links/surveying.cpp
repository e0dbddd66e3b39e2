#include "links/surveying.hpp"

#include <bit>

#include "delivery/inbox.hpp"
#include "links/ancestry.hpp"
#include "links/body_reader.hpp"
#include "publications/checksums.hpp"
#include "publications/definitions.hpp"
#include "publications/membership.hpp"

namespace packmule {
namespace {

/// The children that are owed the same rows, and asked for the same reason.
struct Group {
  const Shares* shares;
  Aim aim;
  std::vector<BodyWriter*> bodies;
};

void write_checksums(const Workplace& place, Catalog& catalog, Snapshot& snapshot, const Table& table,
                     Token seed, const std::vector<Group>& groups) {
  constexpr size_t most_sums_held = 1U << 22;
  const auto finest = static_cast<uint32_t>(
      std::bit_floor(std::clamp<size_t>(most_sums_held / groups.size(), 256, most_ranges)));
  Membership membership(catalog, table);
  std::map<Audience, std::pair<RowHasher, RangeSums>> tallies;
  for (Audience i = 0; i < groups.size(); ++i) {
    const auto share = groups[i].shares->find(table.id);
    // The parent's changes to a table that only goes up stay here, so that its rows may differ by right.
    if (share == groups[i].shares->end() || (groups[i].aim < Aim::recover && !share->second.gets_rows()))
      continue;
    membership.add(i, share->second.claims);
    tallies.try_emplace(i, RowHasher(table, share->second.sent, seed), RangeSums(finest));
  }
  if (tallies.empty()) return;
  membership.read_table(snapshot, place.store.folder(), [&](const Rows& rows, const Members& members) {
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const Audience audience : members[row]) {
        auto& [hasher, sums] = tallies.at(audience);
        sums.add(hasher.digest(rows[row]));
      }
    }
  });
  for (const auto& [audience, tally] : tallies) {
    const Group& group = groups[audience];
    const TableChecksums checksums{tally.second.fold(tally.second.thrifty_count(group.aim)),
                                   !group.shares->at(table.id).gets_rows()};
    for (BodyWriter* body : group.bodies) body->mark(ChunkKind::checksums, table.id, to_bytes(checksums));
  }
}

void repeat_scripts(const Workplace& place, LinkId link, BatchId applied, BodyWriter& out) {
  const auto store = place.store.read();
  const Stream stream = stream_of(store, link);
  const auto last = ArrivingBatches::get(store, link, applied.number);
  ChunkDecoder decoder;
  for (const MadeBatch& batch : MadeBatches::all(store, link)) {
    const BatchNumber number = batch.header.id.number;
    BodyReader body(store, tape_of(batch.body), batch.header.size, decoder);
    if (batch.header.errand != Errand::script || !body.next() || body.header().kind != ChunkKind::script)
      continue;
    auto script = body.read_record<Script>();
    script.may_have_run =
        number <= stream.freed || (epoch_of(number) == stream.epoch.count && number <= stream.confirmed);
    script.is_unheard = last && last->header.id == applied && last->header.base < number &&
                        epoch_of(applied.number) == epoch_of(number);
    out.mark(ChunkKind::script, {}, to_bytes(script));
  }
}

}  // namespace

std::map<LinkId, StagedBody> write_surveys(const Workplace& place, Catalog& catalog, Press& press,
                                           Snapshot& snapshot, Token scan,
                                           const std::map<LinkId, SurveyOrder>& orders) {
  std::map<LinkId, BodyWriter> bodies;
  std::vector<Group> groups;
  std::map<std::pair<const Shares*, Aim>, size_t> known;
  for (const auto& [link, order] : orders) {
    BodyWriter& body = bodies.try_emplace(link, press, Way::down).first->second;
    const Ancestry ancestry =
        order.aim == Aim::recover ? own_ancestry(place.store.read(), link, scan) : Ancestry();
    body.mark(ChunkKind::survey, {}, to_bytes(Survey{order.aim, scan, ancestry, order.applied}));
    const auto [group, is_new] =
        known.try_emplace({&catalog.shares(order.holdings), order.aim}, groups.size());
    if (is_new) groups.push_back({group->first.first, order.aim});
    groups[group->second].bodies.push_back(&body);
    if (order.aim == Aim::recover) repeat_scripts(place, link, order.applied, body);
  }
  for (const Group& group : groups) {
    if (group.aim != Aim::recover) continue;
    for (const auto& [id, share] : *group.shares) {
      const TableDefinition definition = define(*group.shares, share, place.database);
      for (BodyWriter* body : group.bodies) body->define(definition);
    }
  }
  for (const auto& [id, table] : catalog.tables()) {
    if (!groups.empty()) write_checksums(place, catalog, snapshot, table, scan, groups);
  }
  std::map<LinkId, StagedBody> staged;
  for (auto& [link, body] : bodies) {
    body.cut();
    staged[link] = body.bodies().front();
  }
  return staged;
}

}  // namespace packmule
