#include "apply/tenure.hpp"

#include "publications/membership.hpp"

namespace packmule {

bool Tenure::was_owned(const Table& table, Row row) {
  if (!doubted_.empty() && doubted_.contains(packed_key(table, row))) return false;
  const Share& share = shares_.at(table.id);
  bool owned = (!vouched_.empty() && vouched_.contains(packed_key(table, row))) || is_indexed(share, row);
  if (!owned)
    past_.each_sent(table, row, base_, [&](Change sent) { owned = owned || sent.action == Action::removal; });
  if (owned) return true;
  bool is_by_others = false;
  past_.if_changed_by_others(table, row, [&](Change) { is_by_others = true; });
  past_.if_unscanned(table, row, [&](Change unscanned) {
    const bool is_its_own_insert = unscanned.action == Action::insert && !is_by_others;
    owned = is_its_own_insert || is_owned_by_own_values(share, unscanned.before);
  });
  return owned;
}

bool Tenure::is_indexed(const Share& share, Row row) const {
  if (!share.is_related()) return false;
  std::vector<Stake> stakes;
  stakes_at_last_scan(store_, packed_key(*share.table, row), stakes);
  return std::ranges::any_of(
      share.claims, [&](const Claim& claim) { return std::ranges::binary_search(stakes, claim.stake); });
}

bool Tenure::is_owned_by_own_values(const Share& share, Row row) {
  Membership membership(catalog_, *share.table);
  for (const Claim& claim : share.claims) {
    if (!claim.selection->is_related()) membership.add(0, claim);
  }
  Rows one(row.size());
  one.add(row);
  Members members;
  membership.test(one, members);
  return members.has(0, 0);
}

}  // namespace packmule
