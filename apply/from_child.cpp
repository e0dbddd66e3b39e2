#include "apply/from_child.hpp"

#include <utility>

#include "apply/authority.hpp"
#include "apply/inquest.hpp"
#include "apply/key_blocks.hpp"
#include "apply/merge.hpp"
#include "apply/misfits.hpp"
#include "apply/offer.hpp"
#include "apply/reach.hpp"
#include "apply/references.hpp"
#include "apply/rekeyed.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

class FromChild final : public Applier {
 public:
  FromChild(const Bench& bench, const StoreReader& store, Catalog& catalog, const Shares& shares,
            const Shares& present)
      : bench_(bench),
        catalog_(catalog),
        shares_(shares),
        present_(present),
        tenure_(store, catalog, shares, bench.past),
        reach_(bench, catalog, shares, tenure_,
               [this](const Share& share) -> Authority& { return authority_of(share); }) {}

  void apply(const Table& table, Changes& changes, const Provenance& from) override {
    const auto only_down = [](Action action) { return action == Action::removal || settles(action); };
    if (changes.before.size() != changes.size() || std::ranges::any_of(changes.actions, only_down))
      malformed("change from a child");
    const Share& share = shares_.at(table.id);
    tenure_.set_base(from.base);
    std::vector<Fitting> fittings;
    if (!from.kinds.empty()) fittings = misfits_.sort_out(table, changes, from.base);
    if (from.gap) return take_offer(share, changes, fittings, from);
    if (std::ranges::none_of(fittings, &Fitting::moves_key)) return take(share, changes, fittings, from);
    Changes others = rekeyed_.set_aside(table, changes, fittings, from);
    take(share, others, fittings, from);
  }

  void end_batch() override {
    rekeyed_.take_all([this](TableId table, Changes& changes, const Provenance& from) {
      take(shares_.at(table), changes, std::vector(changes.size(), Fitting{Fit::respelled}), from);
    });
  }

  void finish() override {
    misfits_.give_up();
    References references(bench_, [this](const Table& table, Row row) {
      const auto share = shares_.find(table.id);
      const bool may_write = share != shares_.end() && share->second.terms.direction != Direction::down &&
                             authority_of(share->second).owns(row);
      if (may_write) reach_.note_cascade(table, row);
      return may_write;
    });
    bool is_judged = false;
    do {
      while (const auto stuck = bench_.transaction.place_waiting_rows()) resolve(*stuck, references);
      if (bench_.found.size() == 0 && !std::exchange(is_judged, true)) reach_.judge();
      if (bench_.found.size() > 0) return;
      for (const auto& [row, offence] : namesakes_.all()) bench_.found.add(row, offence);
    } while (references.mend() && bench_.found.size() == 0);
    if (bench_.found.size() == 0) reach_.judge_cascades(references);
  }

 private:
  /// `fittings` is empty if both ends keep values alike.
  void take(const Share& share, Changes& changes, const std::vector<Fitting>& fittings,
            const Provenance& from) {
    const Table& table = *share.table;
    bench_.transaction.fetch(table, changes.after, [&](size_t first, const Rows& current) {
      if (!from.kinds.empty()) spell_as_current(table, from.kinds, changes, first, current);
      propose(share, changes, first, current);
      writes_.reset(table.width());
      for (size_t i = 0; i < current.size(); ++i) {
        const bool is_respelled = !fittings.empty() && fittings[first + i].fit != Fit::exact;
        decide(share, changes[first + i], i, current[i], from, is_respelled);
      }
      reach_.look_ahead(share);
      bench_.transaction.write(table, writes_, {bench_.link});
    });
  }

  void take_offer(const Share& share, Changes& offered, const std::vector<Fitting>& fittings,
                  const Provenance& from) {
    bench_.transaction.fetch(*share.table, offered.after, [&](size_t first, const Rows& current) {
      if (!from.kinds.empty()) spell_as_current(*share.table, from.kinds, offered, first, current);
      for (size_t i = 0; i < current.size(); ++i) {
        if (has_reused_key(share, offered[first + i], current[i], from))
          note_reused_key(*share.table, current[i]);
      }
      Changes changes;
      changes.reset(share.table->width());
      std::vector<Fitting> their_fittings;
      Rows seen(current.width());
      for (size_t i = 0; i < current.size(); ++i) std::ranges::copy(current[i], seen.add().begin());
      for (const size_t i : weigh(share, offered, first, current, seen, from)) {
        add_as_change(*share.table, offered[i], seen[i - first], changes);
        if (!fittings.empty()) their_fittings.push_back(fittings[i]);
      }
      take(share, changes, their_fittings, from);
    });
  }

  std::vector<size_t> weigh(const Share& share, const Changes& offered, size_t first, const Rows& current,
                            Rows& seen, const Provenance& from) {
    if (from.inquest == nullptr)
      return Offer(bench_, share, authority_of(share), from).weigh(offered, first, current);
    const auto owed = present_.find(share.table->id);
    if (owed == present_.end()) return {};
    Authority& authority =
        present_authorities_.try_emplace(owed->first, catalog_, owed->second, tenure_).first->second;
    return Weighing(bench_, owed->second, authority, tenure_, from).weigh(offered, first, current, seen);
  }

  /// Whether the row was made in a time that a restore undid, and its key was then given out again.
  bool has_reused_key(const Share& share, Change change, Row current, const Provenance& from) {
    if (from.inquest == nullptr || from.inquest->aim != Aim::recover || !is_namesake(share, change, current))
      return false;
    const auto was_inserted = [&](ChangeIndex& index) {
      bool found = false;
      index.find(bench_.link, *share.table, current,
                 [&](BatchNumber, Change each) { found = found || each.action == Action::insert; });
      return found;
    };
    if (is_own_key(current[*share.counted_key()].as_integer(), from.inquest->numbers))
      return from.gap && was_inserted(from.inquest->news) && authority_of(share).owns(current);
    return (from.gap ? from.may_hold_news : from.warrant == Warrant::doubtful) &&
           was_inserted(from.inquest->lost);
  }

  /// As for any namesake, so that the child's rows which need it do not come to need ours.
  void note_reused_key(const Table& table, Row current) {
    namesakes_.add(table, current,
                   {.reason = fmt::format("a restored site gave one generated key to two rows ({}, {})",
                                          table.name, table.show_key(current)),
                    .has_reused_key = true});
    write_row(bench_.transaction, table, current, {}, {bench_.link});
  }

  /// A namesake may be the same row, as another child has given it back.
  bool may_be_applied_already(const Share& share, Change change, Row current, const Provenance& from) {
    return from.warrant && !from.gap && change.action != Action::ask &&
           (from.inquest->suspects(bench_.link, *share.table, share.rules, change, from) ||
            is_namesake(share, change, current));
  }

  /// Works out each row as it would be if its change were permitted.
  void propose(const Share& share, const Changes& changes, size_t first, const Rows& current) {
    const Table& table = *share.table;
    proposed_.reset(table.width(), current.size());
    conflicts_.clear();
    for (size_t i = 0; i < current.size(); ++i) {
      std::ranges::copy(current[i], proposed_.edit(i).begin());
      conflicts_.push_back(
          merge(proposed_.edit(i), changes[first + i], table, share.rules, proposed_.arena()));
    }
    if (!share.is_whole()) bench_.transaction.complete(table, proposed_);
    authority_of(share).examine(current, proposed_);
  }

  void decide(const Share& share, Change change, size_t index, Row current, const Provenance& from,
              bool is_respelled) {
    const Table& table = *share.table;
    const BatchNumber base = from.base;
    if (change.action == Action::erase && !share.terms.deletes) return;
    if (!from.gap && has_reused_key(share, change, current, from)) return note_reused_key(table, current);
    if (may_be_applied_already(share, change, current, from)) {
      bench_.log(table, change.after, current, base, true);
      if (!is_evident(change, current, share.rules))
        bench_.log_lost_change(table, conflict_kind::maybe_applied, change, current);
      return;
    }
    if (is_namesake(share, change, current)) return note_namesake(table, current);
    if (is_too_high(share, change, current)) note_too_high(table, change.after);
    bool is_on_trust = false;
    if (const auto veto = veto_of(share, change, index, current, is_on_trust); !veto.empty()) {
      bench_.log(table, change.after, current, base, true);
      return bench_.log_lost_change(table, veto, change, current);
    }
    const std::string_view conflict = conflicts_[index];
    const bool meets_row =
        change.action == Action::insert && exists(current) && !agree(proposed_[index], change.after);
    // The child had not heard of some column, and cannot know what that is given here.
    const bool lacks_column =
        change.action == Action::insert &&
        std::ranges::any_of(share.sent, [&](ColumnIndex i) { return !change.after[i].present(); });
    bench_.log(table, change.after, current, base,
               !conflict.empty() || meets_row || lacks_column || is_respelled ||
                   change.action == Action::ask || from.inquest != nullptr);
    // Another child may have deleted it while it was lost here.
    if (from.warrant && !from.gap && change.action == Action::insert && !exists(current) &&
        bench_.past.was_erased_by_peer(table, change.after))
      bench_.log_conflict(table, conflict_kind::maybe_applied, change.after, {}, change.after);
    if (!conflict.empty()) log_losers(table, conflict, change, current, proposed_[index]);
    reach_.note(share, current, proposed_[index], is_on_trust);
    add_write(table, current, proposed_[index], writes_);
  }

  /// Another's row that is older than the key blocks is none: that key was typed, and is refused like any
  /// trespass.
  bool is_namesake(const Share& share, Change change, Row current) {
    const auto counted = share.counted_key();
    return change.action == Action::insert && exists(current) && counted && !agree(current, change.after) &&
           bench_.left_out.find(*share.table, current) == nullptr &&
           (authority_of(share).owns(current) ||
            !predates_blocks(bench_.transaction, *share.table, *counted, current[*counted].as_integer()));
  }

  /// The database would count on from it, and soon have no keys left.
  bool is_too_high(const Share& share, Change change, Row current) const {
    const auto counted = share.counted_key();
    return change.action == Action::insert && !exists(current) && counted &&
           change.after[*counted].as_integer() >= last_managed_key &&
           bench_.left_out.find(*share.table, change.after) == nullptr;
  }

  void note_too_high(const Table& table, Row row) {
    bench_.found.add(
        table, row,
        {fmt::format("a key leaves no room for key blocks ({}, {})", table.name, table.show_key(row)),
         "Give the row a lower key at the child"});
  }

  /// This attempt will be rolled back. Until then our row is taken away, so that the rows which need the
  /// child's are found, and do not pass for rows of ours.
  void note_namesake(const Table& table, Row current) {
    namesakes_.add(table, current,
                   {fmt::format("two different rows have one generated key ({}, {})", table.name,
                                table.show_key(current)),
                    "Give the row here another key"});
    add_write(table, current, {}, writes_);
  }

  /// The kind of conflict, if none of the change may be applied.
  std::string_view veto_of(const Share& share, Change change, size_t index, Row current, bool& is_on_trust) {
    const Table& table = *share.table;
    if (change.action == Action::ask) return {};
    if (const Offence* offence = bench_.left_out.find(table, change.after)) {
      return offence->is_trespass ? conflict_kind::refused : conflict_kind::skipped;
    }
    const bool meets_row = change.action == Action::insert && exists(current);
    const Ownership row = authority_of(share).ownership(index);
    if (is_permitted(share.terms, change.action, row)) return {};
    // What it follows may come later in the batch.
    is_on_trust =
        share.is_related() && is_permitted(share.terms, change.action, {row.exists, row.owned, true, false});
    if (is_on_trust) return {};
    return meets_row && share.terms.direction != Direction::down ? conflict_kind::insert_insert
                                                                 : conflict_kind::refused;
  }

  /// In each column that both ends changed, the value that lost may be either's.
  void log_losers(const Table& table, std::string_view kind, Change change, Row current, Row kept) {
    if (kind != conflict_kind::update_update && same(current, kept))
      return bench_.log_lost_change(table, kind, change, kept);
    const bool is_insert = change.action == Action::insert;
    const Rules& rules = shares_.at(table.id).rules;
    std::vector<Value> old(change.before.begin(), change.before.end());
    std::vector<Value> lost(change.after.begin(), change.after.end());
    for (size_t i = table.key_width; i < lost.size(); ++i) {
      const bool was_added = rules[i].resolve == Resolve::add &&
                             add_difference(current[i], is_insert ? Value::null() : old[i], lost[i],
                                            table.columns[i].kind, proposed_.arena());
      const bool contested = lost[i].present() && current[i] != lost[i] && current[i] != old[i] && !was_added;
      if (!contested) lost[i] = old[i] = {};
      if (contested && kept[i] != current[i]) lost[i] = current[i];
    }
    bench_.log_lost_change(table, kind, {change.action, lost, old}, kept);
  }

  void resolve(const StuckRow& stuck, const References& references) {
    if (!stuck.same_key) {
      const auto root = references.root_of(stuck.table, stuck.row[0]);
      if (names_hidden_column(stuck)) {
        bench_.found.add(root, {fmt::format("a constraint failed ({}, {})", stuck.table.name,
                                            stuck.table.show_key(stuck.row[0])),
                                stuck.reason + ". Change the row or the constraint"});
      }
      return bench_.give_up_on(stuck, root);
    }
    write_row(bench_.transaction, stuck.table, stuck.row[0], {}, {bench_.link});
    bench_.log_conflict(stuck.table, conflict_kind::insert_insert, {}, stuck.row[0], stuck.obstacle[0]);
    bench_.log(stuck.table, stuck.row[0], {}, {}, true);
  }

  /// The reason for a hold travels to the child, but the advice does not.
  bool names_hidden_column(const StuckRow& stuck) const {
    const auto& visible = shares_.at(stuck.table.id).visible;
    const auto reason = lower_case(stuck.reason);
    for (ColumnIndex i = 0; i < stuck.table.width(); ++i) {
      if (!std::ranges::contains(visible, i) && reason.contains(lower_case(stuck.table.columns[i].name)))
        return true;
    }
    return false;
  }

  Authority& authority_of(const Share& share) {
    return authorities_.try_emplace(share.table->id, catalog_, share, tenure_).first->second;
  }

  const Bench& bench_;
  Misfits misfits_{bench_, Side::parent};
  Catalog& catalog_;
  const Shares& shares_;
  const Shares& present_;
  Tenure tenure_;
  std::map<TableId, Authority> authorities_;
  std::map<TableId, Authority> present_authorities_;
  Reach reach_;
  Offenders namesakes_;
  Rekeyed rekeyed_{bench_.spill_folder};
  Rows proposed_;
  std::vector<std::string_view> conflicts_;
  Changes writes_;
};

}  // namespace

std::unique_ptr<Applier> make_parents_applier(const Bench& bench, const StoreReader& store, Catalog& catalog,
                                              const Shares& shares, const Shares& present) {
  return std::make_unique<FromChild>(bench, store, catalog, shares, present);
}

}  // namespace packmule
