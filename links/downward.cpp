#include "links/downward.hpp"

#include <utility>

#include "links/sent.hpp"
#include "publications/definitions.hpp"

namespace packmule {
namespace {

constexpr size_t most_memory = 64U << 20;

}  // namespace

Downward::Downward(const Workplace& place, Catalog& catalog, Press& press, const std::vector<Link>& links,
                   const ScannedLog& log, uint32_t group)
    : place_(place), catalog_(catalog), gaps_(log.gaps), sent_(place.store.folder()) {
  const auto store = place.store.read();
  std::map<std::tuple<const Shares*, LinkId, bool, Portion>, Audience> audiences;
  for (const Link& link : links) {
    if (!link.leads_to_child()) continue;
    const Shares& shares = catalog.shares(Subscriptions::get(store, link.id).value());
    const auto wrote = log.heard.find(link.id);
    const LinkId writer = wrote == log.heard.end() ? LinkId() : link.id;
    const bool loading = !stream_of(store, link.id).made.number;
    const Portion portion = group > 0              ? Portion::changes
                            : log.is_cut_for(link) ? Portion::settled_rows
                                                   : Portion::all;
    if (group > 0 ? link.settings.group != group || loading
                  : portion == Portion::settled_rows && !writer && !loading)
      continue;
    const auto [audience, is_new] =
        audiences.try_emplace({&shares, writer, loading, portion}, static_cast<Audience>(groups_.size()));
    if (is_new) groups_.push_back({&shares, writer, loading, portion, BodyWriter(press, Way::down)});
    groups_[audience->second].links.push_back(link.id);
    if (!writer) continue;

    writers_[writer] = audience->second;
    Mappings written = mappings_of(shares);
    std::erase_if(written, [&](const auto& each) { return !wrote->second.tables.contains(each.first); });
    const auto table_of = [&](TableId id) -> const Table& { return *catalog.find(id); };
    index_sent(store, writer, wrote->second.earliest_base, written, table_of, Detail::keys, sent_);
  }
}

void Downward::start_table(const Table& table, bool loading) {
  flush();
  receivers_.clear();
  table_ = table.id;
  membership_.emplace(catalog_, table);
  for (Audience audience = 0; audience < groups_.size(); ++audience) {
    Group& group = groups_[audience];
    const auto share = group.shares->find(table.id);
    if (group.loading != loading || share == group.shares->end() ||
        share->second.terms.direction == Direction::up)
      continue;
    receivers_.push_back(audience);
    membership_->add(audience, share->second.claims);
    group.body.start(mapping_of(share->second), table.key_width, share->second.rules);
  }
}

void Downward::route(const NetRows& net) {
  if (std::exchange(segment_, net.segment) != net.segment) cut();
  if (gaps_.contains(net.table->id)) return;
  if (net.table->id != table_) start_table(*net.table, false);
  if (receivers_.empty()) return;
  membership_->test(net.was, held_);
  membership_->test(*net.now, belongs_);
  for (size_t row = 0; row < net.size(); ++row) route_row(net, row);
}

void Downward::route_row(const NetRows& net, size_t row) {
  const auto history = net.stretches(row);
  concerned_.clear();
  std::ranges::set_union(held_[row], belongs_[row], std::back_inserter(concerned_));
  const auto wrote = [&](LinkId link) {
    return std::ranges::any_of(history, [&](const Stretch& each) { return each.arrival.link == link; });
  };
  for (const Stretch& stretch : history) {
    const auto writer = writers_.find(stretch.arrival.link);
    if (writer == writers_.end() || std::ranges::find(concerned_, writer->second) != concerned_.end())
      continue;
    if (std::ranges::binary_search(receivers_, writer->second)) concerned_.push_back(writer->second);
  }
  for (const Audience audience : concerned_) {
    Group& group = groups_[audience];
    Relation relation{group.writer, held_.has(row, audience), belongs_.has(row, audience), {}, group.portion};
    if (group.writer && wrote(group.writer)) {
      sent_.find(group.writer, *net.table, net.keys[row], [&](BatchNumber batch, Change) {
        relation.last_sent = std::max(relation.last_sent, batch);
      });
    }
    if (const auto owed = owed_to_child(history, relation)) add(group, *owed, net.keys[row]);
  }
}

/// With many audiences, their unfinished chunks together must still fit in memory.
void Downward::add(Group& group, const Owed& owed, Row key) {
  memory_ -= std::min(memory_, group.body.memory());
  group.body.add(owed, key);
  memory_ += group.body.memory();
  if (memory_ >= most_memory) flush();
}

void Downward::flush() {
  for (const Audience audience : receivers_) groups_[audience].body.flush();
  memory_ = 0;
}

void Downward::finish(Snapshot& snapshot) {
  flush();
  std::set<TableId> to_load;
  for (Group& group : groups_) {
    if (!group.loading) continue;
    for (const auto& [id, share] : *group.shares) {
      group.body.define(define(*group.shares, share, place_.database));
      to_load.insert(id);
    }
  }
  for (const TableId id : to_load) load(*catalog_.find(id), snapshot, std::nullopt);
  for (const auto& [id, gap] : gaps_) load(*catalog_.find(id), snapshot, gap);
  cut();
}

void Downward::cut() {
  for (Group& group : groups_) group.body.cut();
  memory_ = 0;
}

void Downward::load(const Table& table, Snapshot& snapshot, std::optional<Gap> gap) {
  start_table(table, !gap);
  if (receivers_.empty()) return;
  for (const Audience audience : receivers_) {
    if (gap) groups_[audience].body.begin_whole(*gap);
  }
  snapshot.read_table(table, [&](const Rows& rows) {
    membership_->test(rows, belongs_);
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const Audience audience : belongs_[row])
        add(groups_[audience], {Action::insert, {}, rows[row]}, table.key(rows[row]));
    }
  });
  for (const Audience audience : receivers_) {
    if (gap) groups_[audience].body.end_whole(*gap);
  }
}

}  // namespace packmule
