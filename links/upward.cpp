#include "links/upward.hpp"

#include <utility>

namespace packmule {

Upward::Upward(Press& press, LinkId parent, const Mappings& provided, const std::map<TableId, Gap>& gaps)
    : parent_(parent), body_(press, Way::up), gaps_(gaps) {
  for (const auto& [id, mapping] : provided) by_our_id_[mapping.table] = mapping;
}

void Upward::route(const NetRows& net) {
  const auto mapping = by_our_id_.find(net.table->id);
  if (mapping == by_our_id_.end() || offers(*net.table)) return;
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

const std::vector<StagedBody>& Upward::finish(const Catalog& catalog, Snapshot& snapshot) {
  for (const auto& [id, gap] : gaps_) {
    const Table& table = *catalog.find(id);
    if (!by_our_id_.contains(id) || !offers(table)) continue;
    body_.start(by_our_id_.at(id), table.key_width);
    body_.begin_whole(gap);
    snapshot.read_table(table, [&](const Rows& rows) {
      for (size_t i = 0; i < rows.size(); ++i) body_.add({Action::insert, {}, rows[i]}, table.key(rows[i]));
    });
    body_.end_whole(gap);
  }
  body_.cut();
  return body_.bodies();
}

}  // namespace packmule
