#include "publications/definitions.hpp"

#include "model/text.hpp"

namespace packmule {
namespace {

bool shows(const Share& share, const std::vector<std::string>& columns) {
  return std::ranges::all_of(columns, [&](const std::string& name) {
    const auto index = share.table->find(name);
    return index && std::ranges::contains(share.visible, *index);
  });
}

bool goes_along(const Lead& lead, const Selection& followed, const std::vector<std::string>& columns,
                const std::vector<std::string>& their_columns) {
  return lead.followed == &followed && std::ranges::equal(lead.follows.columns, columns, same_name) &&
         std::ranges::equal(lead.follows.their_columns, their_columns, same_name);
}

bool covers(const Claim& target, const Claim& from, const ForeignKey& key) {
  const Selection& ours = *from.selection;
  const Selection& theirs = *target.selection;
  if (target.value != from.value) return false;
  // Each row is there only because the one that it refers to is, or brings that one along.
  if (!ours.has_roots() && ours.leads.size() == 1 &&
      goes_along(ours.leads[0], theirs, key.columns, key.target_columns))
    return true;
  if (!theirs.criteria.where.empty()) return false;
  if (std::ranges::any_of(theirs.leads, [&](const Lead& lead) {
        return goes_along(lead, ours, key.target_columns, key.columns);
      }))
    return true;
  // Or both are split by the same value, along the key itself.
  for (size_t i = 0; i < key.columns.size() && ours.leads.empty(); ++i) {
    if (same_name(key.columns[i], ours.criteria.subscribe_by) &&
        same_name(key.target_columns[i], theirs.criteria.subscribe_by))
      return true;
  }
  return false;
}

}  // namespace

bool guarantees(const Shares& shares, const Share& from, const ForeignKey& key) {
  const auto found = std::ranges::find_if(
      shares, [&](const auto& each) { return same_name(each.second.table->name, key.target); });
  if (found == shares.end()) return false;
  const Share& target = found->second;
  if (!shows(from, key.columns) || !shows(target, key.target_columns)) return false;
  if (target.terms.direction == Direction::up)
    return from.terms.direction == Direction::up;  // The child makes both itself.
  return target.is_whole() || std::ranges::all_of(from.claims, [&](const Claim& claim) {
           return std::ranges::any_of(target.claims,
                                      [&](const Claim& theirs) { return covers(theirs, claim, key); });
         });
}

bool loses_foreign_key(const Shares& earlier, const Shares& shares, const Share& share, Database& database) {
  return std::ranges::any_of(database.foreign_keys(*share.table), [&](const ForeignKey& key) {
    return guarantees(earlier, earlier.at(share.table->id), key) && !guarantees(shares, share, key);
  });
}

TableDefinition define(const Shares& shares, const Share& share, Database& database) {
  const Table& table = *share.table;
  auto keys = database.foreign_keys(table);
  std::erase_if(keys, [&](const ForeignKey& key) { return !guarantees(shares, share, key); });
  TableDefinition definition{*share.view, database.blueprint(table, share.visible, keys)};
  for (const ColumnIndex column : share.has_key_blocks() ? table.counters() : std::vector<ColumnIndex>())
    definition.key_floor =
        std::max(definition.key_floor, static_cast<uint64_t>(database.highest_key(table, column)));
  return definition;
}

}  // namespace packmule
