#include "apply/authority.hpp"

namespace packmule {
namespace {

Leniency trusting(Tenure& tenure, bool ignores_where) {
  return {ignores_where, [&tenure](const Table& table, Row row) { return tenure.was_owned(table, row); }};
}

}  // namespace

Authority::Authority(Catalog& catalog, const Share& share, Tenure& tenure)
    : share_(share),
      tenure_(tenure),
      strict_(catalog, *share.table),
      lenient_(catalog, *share.table, trusting(tenure, false)),
      by_value_alone_(catalog, *share.table, trusting(tenure, true)) {
  for (Membership* membership : {&strict_, &lenient_, &by_value_alone_}) membership->add(0, share.claims);
}

void Authority::examine(const Rows& current, const Rows& proposed) {
  current_ = &current;
  proposed_ = &proposed;
  strict_.forget();
  strict_.test(current, before_);
  after_ = keeps(proposed, false);
  const bool are_all_kept = !std::ranges::contains(after_, false);
  after_by_value_ = are_all_kept ? after_ : keeps(proposed, true);
}

std::vector<bool> Authority::keeps(const Rows& rows, bool by_value_alone) {
  Membership& membership = by_value_alone ? by_value_alone_ : lenient_;
  Members members;
  membership.forget();
  membership.test(rows, members);
  std::vector<bool> kept(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) kept[i] = members.has(i, 0);
  return kept;
}

Ownership Authority::ownership(size_t index) {
  const Row current = (*current_)[index];
  return {.exists = exists(current),
          .owned = owns(index) || (exists(current) && tenure_.was_owned(*share_.table, current)),
          .owned_after = after_[index],
          .changes_hands = !after_by_value_[index] && changes_value(current, (*proposed_)[index])};
}

bool Authority::owns(Row row) {
  Rows one(row.size());
  Members members;
  one.add(row);
  strict_.forget();
  strict_.test(one, members);
  return members.has(0, 0) || (share_.is_related() && tenure_.was_owned(*share_.table, row));
}

bool Authority::changes_value(Row current, Row proposed) const {
  return exists(current) && exists(proposed) && std::ranges::any_of(share_.claims, [&](const Claim& claim) {
           return claim.selection->is_split && differ_in(current, proposed, claim.selection->hands);
         });
}

}  // namespace packmule
