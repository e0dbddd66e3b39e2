#include "apply/authority.hpp"

namespace packmule {
namespace {

constexpr Audience subscriber = 0;
constexpr Audience by_value_alone = 1;  // The same child, were there no WHERE.

}  // namespace

Authority::Authority(Catalog& catalog, const Share& share, Past& past)
    : share_(share), past_(past), membership_(catalog, *share.table) {
  auto by_value = share.claims;
  for (Claim& claim : by_value) claim.criteria.where.clear();
  membership_.add(subscriber, share.claims);
  membership_.add(by_value_alone, by_value);
}

void Authority::examine(const Rows& current, const Rows& proposed) {
  current_ = &current;
  proposed_ = &proposed;
  membership_.test(current, before_);
  membership_.test(proposed, after_);
}

Ownership Authority::ownership(size_t index, BatchNumber base) {
  const Row current = (*current_)[index];
  return {.exists = exists(current),
          .owned = before_.has(index, subscriber) || (exists(current) && was_owned(current, base)),
          .owned_after = after_.has(index, subscriber),
          .changes_hands = !after_.has(index, by_value_alone) && changes_value(current, (*proposed_)[index])};
}

bool Authority::owns(size_t index) const { return before_.has(index, subscriber); }

bool Authority::owns(Row row) {
  Rows one(row.size());
  Members members;
  one.add(row);
  membership_.test(one, members);
  return members.has(0, subscriber);
}

/// Whether the row has left the child since the child wrote, by a batch or by a change not yet scanned.
bool Authority::was_owned(Row row, BatchNumber base) {
  bool owned = false;
  past_.each_sent(*share_.table, row, base,
                  [&](Change sent) { owned = owned || sent.action == Action::removal; });
  if (!owned)
    past_.if_unscanned(*share_.table, row, [&](Change unscanned) { owned = owns(unscanned.before); });
  return owned;
}

bool Authority::changes_value(Row current, Row proposed) const {
  return exists(current) && exists(proposed) && std::ranges::any_of(share_.claims, [&](const Claim& claim) {
           const auto column = share_.table->find(claim.criteria.subscribe_by);
           return !claim.criteria.subscribe_by.empty() && current[*column] != proposed[*column];
         });
}

}  // namespace packmule
