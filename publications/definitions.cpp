#include "publications/definitions.hpp"

#include "model/text.hpp"

namespace packmule {
namespace {

bool shows(const Share& share, const std::vector<std::string>& columns) {
  return std::ranges::all_of(columns, [&](const std::string& name) {
    const auto index = share.table->find(name);
    return index && std::ranges::find(share.visible, *index) != share.visible.end();
  });
}

/// Both are split by the same value, along the key itself, and no WHERE holds back a row referred to.
bool covers(const Claim& target, const Claim& from, const ForeignKey& key) {
  if (!target.criteria.where.empty() || target.value != from.value) return false;
  for (size_t i = 0; i < key.columns.size(); ++i) {
    if (same_name(key.columns[i], from.criteria.subscribe_by) &&
        same_name(key.target_columns[i], target.criteria.subscribe_by))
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

TableDefinition define(const Shares& shares, const Share& share, Database& database) {
  const Table& table = *share.table;
  auto keys = database.foreign_keys(table);
  std::erase_if(keys, [&](const ForeignKey& key) { return !guarantees(shares, share, key); });
  TableDefinition definition{.table = {.id = table.id,
                                       .name = table.name,
                                       .key_width = table.key_width,
                                       .key_blocks = share.has_key_blocks(),
                                       .purges = !share.terms.deletes,
                                       .dialect = table.dialect},
                             .column_ids = share.sent,
                             .blueprint = database.blueprint(table, share.visible, keys)};

  for (const ColumnIndex column : share.visible) {
    if (share.has_key_blocks() && table.columns[column].counted)
      definition.key_floor =
          std::max(definition.key_floor, static_cast<uint64_t>(database.highest_key(table, column)));
    definition.table.columns.push_back(table.columns[column]);
    Rule& rule = definition.table.columns.back().rule = share.rules[column];
    if (!rule.clock.empty() && !shows(share, {rule.clock}))
      rule = {};  // With no clock, the child never wins.
  }
  return definition;
}

}  // namespace packmule
