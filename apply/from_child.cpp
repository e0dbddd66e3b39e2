#include "apply/from_child.hpp"

#include "apply/authority.hpp"
#include "apply/merge.hpp"
#include "publications/membership.hpp"

namespace packmule {
namespace {

constexpr Audience subscriber = 0;
constexpr Audience by_value_alone = 1;  // The same child, were there no WHERE.

class FromChild final : public Applier {
 public:
  FromChild(Setting setting, Catalog& catalog, const Shares& shares)
      : Applier(std::move(setting)), catalog_(catalog), shares_(shares) {}

  void apply(const Table& table, Changes& changes, BatchNumber base) override {
    const auto only_down = [](Action action) { return action == Action::removal || settles(action); };
    if (changes.before.size() != changes.size() || std::ranges::any_of(changes.actions, only_down))
      malformed("change from a child");
    const Share& share = shares_.at(table.id);
    at_.transaction.fetch(table, changes.after, [&](size_t first, const Rows& current) {
      propose(share, changes, first, current);
      writes_.reset(table.width());
      for (size_t i = 0; i < current.size(); ++i) decide(share, changes[first + i], i, current[i], base);
      at_.transaction.write(table, writes_);
    });
  }

  void finish() override {
    while (const auto stuck = at_.transaction.place_waiting_rows()) {
      if (!stuck->same_key) throw broken_by(*stuck);
      erase(stuck->table, stuck->row[0]);
      log_conflict(stuck->table, conflict_kind::insert_insert, {}, stuck->row[0], stuck->obstacle[0]);
      log(stuck->table, stuck->row[0], {}, {}, true);
    }
    if (const auto broken = at_.transaction.broken_foreign_key()) {
      throw Error(Remedy::hold_link, *broken,
                  "Add the row that is referred to, or change the one that refers to it, and run again.");
    }
  }

 private:
  /// Works out each row as it would be if its change were permitted, and whose it is before and after.
  void propose(const Share& share, const Changes& changes, size_t first, const Rows& current) {
    const Table& table = *share.table;
    proposed_.reset(table.width(), current.size());
    conflicts_.clear();
    for (size_t i = 0; i < current.size(); ++i) {
      std::ranges::copy(current[i], proposed_.edit(i).begin());
      conflicts_.push_back(merge(proposed_.edit(i), changes[first + i], table.key_width));
    }
    if (!share.is_whole()) at_.transaction.complete(table, proposed_);
    Membership& membership = membership_of(share);
    membership.test(current, members_before_);
    membership.test(proposed_, members_after_);
  }

  void decide(const Share& share, Change change, size_t index, Row current, BatchNumber base) {
    const Table& table = *share.table;
    Row result = proposed_[index];
    std::string_view conflict = conflicts_[index];
    const Ownership ownership{
        .exists = exists(current),
        .owned =
            members_before_.has(index, subscriber) || (exists(current) && was_owned(share, current, base)),
        .owned_after = members_after_.has(index, subscriber),
        .changes_hands = !members_after_.has(index, by_value_alone) && changes_value(share, current, result)};
    if (!is_permitted(share.direction, change.action, ownership)) {
      result = current;
      if (conflict != conflict_kind::insert_insert) conflict = conflict_kind::refused;
    }
    log(table, change.after, current, base, !conflict.empty() || change.action == Action::ask);
    if (!conflict.empty()) log_loss(table, conflict, change, result);
    add_write(table, current, result);
  }

  /// Whether the row has left the child since the child wrote, by a batch or by a change not yet scanned.
  bool was_owned(const Share& share, Row row, BatchNumber base) {
    bool owned = false;
    at_.past.each_sent(*share.table, row, base,
                       [&](Change sent) { owned = owned || sent.action == Action::removal; });
    if (owned) return true;
    at_.past.if_unscanned(*share.table, row, [&](Change unscanned) {
      Rows scanned(row.size());
      Members members;
      scanned.add(unscanned.before);
      membership_of(share).test(scanned, members);
      owned = members.has(0, subscriber);
    });
    return owned;
  }

  static bool changes_value(const Share& share, Row current, Row result) {
    return exists(current) && exists(result) && std::ranges::any_of(share.claims, [&](const Claim& claim) {
             const auto column = share.table->find(claim.criteria.subscribe_by);
             return !claim.criteria.subscribe_by.empty() && current[*column] != result[*column];
           });
  }

  /// Of an update, only the columns that lost are logged as lost.
  void log_loss(const Table& table, std::string_view kind, Change change, Row kept) {
    std::vector<Value> old(change.before.begin(), change.before.end());
    std::vector<Value> lost(change.after.begin(), change.after.end());
    if (change.action != Action::insert) std::ranges::copy(table.key(change.after), old.begin());
    if (change.action == Action::erase) lost.clear();
    for (size_t i = table.key_width; i < lost.size() && change.action == Action::update; ++i) {
      if (lost[i] == kept[i]) lost[i] = old[i] = {};
    }
    log_conflict(table, kind, old, lost, kept);
  }

  void add_write(const Table& table, Row current, Row result) {
    if (same(current, result)) return;
    const Action action = !exists(result) ? Action::erase : exists(current) ? Action::update : Action::insert;
    const auto write = writes_.add(action);
    std::ranges::copy(table.key(exists(result) ? result : current), write.begin());
    for (size_t i = table.key_width; i < write.size(); ++i) {
      if (result[i] != current[i]) write[i] = result[i];
    }
  }

  Membership& membership_of(const Share& share) {
    const auto [entry, is_new] = memberships_.try_emplace(share.table->id, catalog_, *share.table);
    if (is_new) {
      auto by_value = share.claims;
      for (Claim& claim : by_value) claim.criteria.where.clear();
      entry->second.add(subscriber, share.claims);
      entry->second.add(by_value_alone, by_value);
    }
    return entry->second;
  }

  Catalog& catalog_;
  const Shares& shares_;
  std::map<TableId, Membership> memberships_;
  Rows proposed_;
  std::vector<std::string_view> conflicts_;
  Members members_before_;
  Members members_after_;
  Changes writes_;
};

}  // namespace

std::unique_ptr<Applier> make_parents_applier(Applier::Setting setting, Catalog& catalog,
                                              const Shares& shares) {
  return std::make_unique<FromChild>(std::move(setting), catalog, shares);
}

}  // namespace packmule
