#include "links/downward.hpp"

#include <utility>

#include "links/sent.hpp"

namespace packmule {

Downward::Downward(const Workplace& place, Catalog& catalog, Press& press, const std::vector<Link>& links,
                   const ScannedLog& log, uint32_t group, Tracker& tracker)
    : place_(place),
      catalog_(catalog),
      tracker_(tracker),
      gaps_(log.gaps),
      is_whole_log_(group == 0),
      audiences_(press),
      sent_(place.store.folder()) {
  const auto store = place.store.read();
  std::map<std::tuple<const Shares*, LinkId, Portion>, Audience> known;
  for (const Link& link : links) {
    const Shares& shares = catalog.shares(granted(store, link.id));
    const auto wrote = log.heard.find(link.id);
    const LinkId writer = wrote == log.heard.end() ? LinkId() : link.id;
    const Portion portion = group > 0              ? Portion::changes
                            : log.is_cut_for(link) ? Portion::settled_rows
                                                   : Portion::all;
    if (shares.empty() ||
        (group > 0 ? link.settings.group != group : portion == Portion::settled_rows && !writer))
      continue;
    const auto [audience, is_new] = known.try_emplace({&shares, writer, portion});
    if (is_new) {
      audience->second = audiences_.open();
      groups_.push_back({&shares, writer, portion});
    }
    audiences_.join(audience->second, link.id);
    if (!writer) continue;
    writers_[writer] = audience->second;
    Mappings written = mappings_of(shares);
    std::erase_if(written, [&](const auto& each) { return !wrote->second.tables.contains(each.first); });
    const TableOf table_of = [&](TableId id) -> const Table& { return *catalog.find(id); };
    index_sent(store, writer, wrote->second.earliest_base, written, table_of, Detail::keys, sent_);
  }
}

void Downward::start_table(const Table& table) {
  if (std::exchange(table_, table.id) == table.id) return;
  const auto& stakes = tracker_.stakes(table.id);
  receivers_.clear();
  unrelated_.emplace(catalog_, table);
  stakeholders_.assign(stakes.size(), {});
  for (Audience audience = 0; audience < groups_.size(); ++audience) {
    const auto share = groups_[audience].shares->find(table.id);
    if (share == groups_[audience].shares->end() || !share->second.gets_rows()) continue;
    receivers_.push_back(audience);
    audiences_.start(audience, share->second);
    for (const Claim& claim : share->second.claims) {
      if (claim.selection->is_related()) {
        stakeholders_[static_cast<size_t>(std::ranges::lower_bound(stakes, claim.stake) - stakes.begin())]
            .push_back(audience);
      } else {
        unrelated_->add(audience, claim);
      }
    }
  }
}

void Downward::test(const Rows& rows, const Members* stakes, Members& members) {
  if (stakes == nullptr) return unrelated_->test(rows, members);
  unrelated_->test(rows, by_own_values_);
  members.clear();
  for (size_t row = 0; row < rows.size(); ++row) {
    members.add(by_own_values_[row]);
    for (const Audience stake : (*stakes)[row]) members.add(stakeholders_[stake]);
    members.end_row();
  }
}

void Downward::route(const NetRows& net) {
  if (std::exchange(segment_, net.segment) != net.segment) audiences_.cut();
  if (gaps_.contains(net.table->id)) return;
  const Tracker::Verdict* verdict = is_whole_log_ ? tracker_.take(net) : nullptr;
  start_table(*net.table);
  if (receivers_.empty()) return;
  test(net.was, verdict != nullptr ? &verdict->held : nullptr, held_);
  test(*net.now, verdict != nullptr ? &verdict->belongs : nullptr, belongs_);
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
    if (writer == writers_.end() || std::ranges::contains(concerned_, writer->second)) continue;
    if (std::ranges::binary_search(receivers_, writer->second)) concerned_.push_back(writer->second);
  }
  for (const Audience audience : concerned_) {
    const Group& group = groups_[audience];
    Relation relation{group.writer, held_.has(row, audience), belongs_.has(row, audience), {}, group.portion};
    if (group.writer && wrote(group.writer)) {
      sent_.find(group.writer, *net.table, net.keys[row], [&](BatchNumber batch, Change) {
        relation.last_sent = std::max(relation.last_sent, batch);
      });
    }
    if (const auto owed = owed_to_child(history, relation)) audiences_.add(audience, *owed, net.keys[row]);
  }
}

void Downward::route_moved(const Table& table, const Rows& rows, const Tracker::Verdict& verdict) {
  start_table(table);
  test(rows, &verdict.held, held_);
  test(rows, &verdict.belongs, belongs_);
  for (size_t row = 0; row < rows.size(); ++row) {
    concerned_.clear();
    std::ranges::set_symmetric_difference(held_[row], belongs_[row], std::back_inserter(concerned_));
    for (const Audience audience : concerned_)
      audiences_.add(audience,
                     {belongs_.has(row, audience) ? Action::insert : Action::removal, {}, rows[row]},
                     table.key(rows[row]));
  }
}

const Audiences& Downward::finish(Snapshot& snapshot) {
  if (is_whole_log_)
    tracker_.each_other(snapshot, [&](const Table& table, const Rows& rows, const Tracker::Verdict& verdict) {
      route_moved(table, rows, verdict);
    });
  for (const auto& [id, gap] : gaps_) reload(*catalog_.find(id), snapshot, gap);
  audiences_.cut();
  return audiences_;
}

void Downward::reload(const Table& table, Snapshot& snapshot, Gap gap) {
  start_table(table);
  if (receivers_.empty()) return;
  Membership membership(catalog_, table);
  for (const Audience audience : receivers_) {
    membership.add(audience, groups_[audience].shares->at(table.id).claims);
    audiences_.body(audience).begin_whole(gap);
  }
  membership.read_table(snapshot, place_.store.folder(), [&](const Rows& rows, const Members& members) {
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const Audience audience : members[row])
        audiences_.add(audience, {Action::insert, {}, rows[row]}, table.key(rows[row]));
    }
  });
  for (const Audience audience : receivers_) audiences_.body(audience).end_whole(gap);
}

}  // namespace packmule
