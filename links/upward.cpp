#include "links/upward.hpp"

#include <utility>

namespace packmule {

Upward::Upward(Press& press, LinkId parent, const Mappings& provided, const std::map<TableId, Gap>& gaps,
               ColumnWatch& watch)
    : parent_(parent), body_(press, Way::up), gaps_(gaps), watch_(watch) {
  for (const auto& [table, gap] : gaps) watch.note_gap(table);
  for (const auto& [id, mapping] : provided) by_our_id_[mapping.table] = mapping;
}

void Upward::route(const NetRows& net) {
  const auto mapping = by_our_id_.find(net.table->id);
  if (mapping == by_our_id_.end()) return;
  watch_.note_writes(net);
  if (offers(*net.table)) {
    Rows& images = overwritten_.try_emplace(net.table->id, net.table->width()).first->second;
    for (size_t row = 0; row < net.size(); ++row) add_overwritten(net.stretches(row), parent_, images);
    return;
  }
  if (std::exchange(segment_, net.segment) != net.segment) body_.cut();
  if (table_ != net.table->id) body_.start(mapping->second, net.table->key_width);
  table_ = net.table->id;
  for (size_t row = 0; row < net.size(); ++row) {
    owed_to_parent(net.stretches(row), parent_,
                   net.table->purges ? std::optional(net.last_logged[row]) : std::nullopt, owed_);
    for (const Owed& owed : owed_) body_.add(owed, net.keys[row]);
  }
}

/// Emptying a table that purges is a purge, so what was written to it before still goes up as changes.
bool Upward::offers(const Table& table) const {
  const auto gap = gaps_.find(table.id);
  return gap != gaps_.end() && !(table.purges && gap->second == Gap::emptied);
}

/// The table no longer shows what an apply overwrote. Those images go too, so that the parent logs what
/// loses.
void Upward::offer(const Table& table, Gap gap, Snapshot& snapshot) {
  const auto add = [&](Action action, const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) body_.add({action, {}, rows[i]}, table.key(rows[i]));
  };
  const Rows& overwritten = overwritten_[table.id];
  const Mapping& all = by_our_id_.at(table.id);
  const Mapping offered = watch_.without_blanked(all, table, snapshot);
  body_.start(offered, table.key_width);
  body_.begin_whole(gap);
  add(Action::insert, overwritten);
  body_.flush();
  snapshot.read_table(table, [&](const Rows& rows) { add(Action::insert, rows); });
  body_.end_whole(gap);
  add(Action::ask, overwritten);
  if (offered.columns.size() == all.columns.size()) return;
  body_.flush();
  snapshot.read_table(table, [&](const Rows& rows) { add(Action::ask, rows); });
}

bool Upward::has_offers(const Catalog& catalog) const {
  return std::ranges::any_of(gaps_, [&](const auto& gap) {
    return by_our_id_.contains(gap.first) && offers(*catalog.find(gap.first));
  });
}

void Upward::write_offers(const Catalog& catalog, Snapshot& snapshot) {
  for (const auto& [id, gap] : gaps_) {
    const Table& table = *catalog.find(id);
    if (by_our_id_.contains(id) && offers(table)) offer(table, gap, snapshot);
  }
}

const std::vector<StagedBody>& Upward::finish() {
  body_.cut();
  return body_.bodies();
}

}  // namespace packmule
