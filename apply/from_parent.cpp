#include "apply/from_parent.hpp"

#include "apply/merge.hpp"
#include "apply/misfits.hpp"

namespace packmule {
namespace {

class FromParent final : public Applier {
 public:
  FromParent(const Bench& bench, bool has_children, bool is_recovering)
      : bench_(bench), has_children_(has_children), is_recovering_(is_recovering) {}

  void apply(const Table& table, Changes& changes, const Provenance& from) override {
    if (std::ranges::contains(changes.actions, Action::ask)) malformed("change from a parent");
    answered_ = from.base;
    sums_.clear();
    if (!from.kinds.empty()) misfits_.sort_out(table, changes, from.base);
    if (!from.gap) return write(table, changes);
    std::ranges::replace(changes.actions, Action::insert, Action::settled);
    std::ranges::replace(changes.actions, Action::erase, Action::settled_absence);
    write_what_differs(table, changes);
  }

  void end_batch() override {}

  void finish() override {
    misfits_.give_up();
    while (const auto stuck = bench_.transaction.place_waiting_rows()) {
      const Table& table = stuck->table;
      // If both rows are as the parent has them, then the constraint is ours alone, and asking would never
      // end.
      if (stuck->obstacle.empty() || !(is_recovering_ || is_unanswered(table, stuck->obstacle[0]) ||
                                       is_unanswered(table, stuck->row[0]))) {
        bench_.give_up_on(*stuck, packed_key(table, stuck->row[0]));
        continue;
      }
      const Row displaced = stuck->obstacle[0];
      bench_.log(table, displaced, displaced, {}, true);
      bench_.log_conflict(table, conflict_kind::displaced, {}, displaced, stuck->row[0]);
      write_row(bench_.transaction, table, displaced, {}, origin());
    }
  }

 private:
  Origin origin() const { return {bench_.link, has_children_}; }

  void write(const Table& table, Changes& changes) {
    if (!bench_.transaction.logs_writes() && (bench_.past.has_unscanned() || has_children_))
      log_rows(table, changes);
    if (!changes.before.empty()) add_differences(table, changes);
    if (std::ranges::any_of(changes.actions, settles)) replay_own_changes(table, changes);
    if (is_recovering_ && has_children_) log_undone_deletions(table, changes);
    if (bench_.left_out.size() == 0) return bench_.transaction.write(table, changes, origin());
    write_all_but_offenders(table, changes);
  }

  /// A row with changes of ours may differ once they are replayed, even if it is the same before.
  void write_what_differs(const Table& table, const Changes& state) {
    Changes differing;
    differing.reset(table.width());
    bench_.transaction.fetch(table, state.after, [&](size_t first, const Rows& current) {
      for (size_t i = 0; i < current.size(); ++i) {
        const Change change = state[first + i];
        const bool is_so = takes_row_away(change.action)
                               ? !exists(current[i])
                               : exists(current[i]) && agree(current[i], change.after);
        if (is_so && !is_unanswered(table, change.after)) continue;
        if (is_recovering_) {  // The parent's table may lack what our answer brings back.
          bench_.log(table, change.after, current[i], {}, true);
        } else {
          differing.add_borrowed({change.action, change.after});
        }
      }
    });
    write(table, differing);
  }

  void log_rows(const Table& table, const Changes& changes) {
    Rows keys(table.key_width);
    for (size_t i = 0; i < changes.size(); ++i) {
      bool wanted = has_children_;
      if (!wanted) bench_.past.if_unscanned(table, changes.after[i], [&](Change) { wanted = true; });
      if (wanted) keys.add(table.key(changes.after[i]));
    }
    bench_.transaction.fetch(table, keys, [&](size_t first, const Rows& current) {
      for (size_t i = 0; i < current.size(); ++i) bench_.log(table, keys[first + i], current[i], {}, false);
    });
  }

  /// Going down, only `add` columns have old values. Until a recovery is over, a sum that is not the parent's
  /// old one may hold the difference already, so we ask for the row instead.
  void add_differences(const Table& table, Changes& changes) {
    bench_.transaction.fetch(table, changes.after, [&](size_t first, const Rows& current) {
      for (size_t row = 0; row < current.size(); ++row) {
        const Row old = changes.before[first + row];
        const auto now = changes.after.edit(first + row);
        for (size_t i = table.key_width; i < now.size() && exists(current[row]); ++i) {
          const Value ours = current[row][i];
          if (!old[i].present()) continue;
          if (is_recovering_ && ours != old[i]) {
            now[i] = {};
            bench_.log(table, current[row], current[row], {}, true);
          } else {
            now[i] = add_difference(ours, old[i], now[i], table.columns[i].kind, sums_).value_or(now[i]);
          }
        }
      }
    });
  }

  void log_undone_deletions(const Table& table, const Changes& changes) {
    bench_.transaction.fetch(table, changes.after, [&](size_t first, const Rows& current) {
      for (size_t i = 0; i < current.size(); ++i) {
        const Change change = changes[first + i];
        const bool brings_row = change.action == Action::insert || change.action == Action::settled;
        if (brings_row && !exists(current[i]) && bench_.past.was_erased_by_peer(table, change.after))
          bench_.log_conflict(table, conflict_kind::maybe_applied, change.after, {}, change.after);
      }
    });
  }

  void write_all_but_offenders(const Table& table, const Changes& changes) {
    bench_.transaction.fetch(table, changes.after, [&](size_t first, const Rows& current) {
      Changes writes;
      writes.reset(table.width());
      for (size_t i = 0; i < current.size(); ++i) {
        const Change change = changes[first + i];
        if (bench_.left_out.find(table, change.after) == nullptr) {
          std::ranges::copy(change.after, writes.add(change.action).begin());
        } else if (change.action != Action::update ||
                   std::ranges::any_of(change.after.subspan(table.key_width), &Value::present)) {
          bench_.log_lost_change(table, conflict_kind::skipped, {change.action, change.after}, current[i]);
        }
      }
      bench_.transaction.write(table, writes, origin());
    });
  }

  /// The changes of ours that the parent had not applied when it read the row.
  void each_unanswered(const Table& table, Row row, const std::function<void(Change)>& visit) {
    bench_.past.each_sent(table, row, answered_, [&](Change change) {
      if (change.action != Action::ask) visit(change);
    });
    bench_.past.if_unscanned(table, row, [&](Change change) {
      if (change.action != Action::erase || exists(change.before)) visit(change);
    });
  }

  bool is_unanswered(const Table& table, Row row) {
    bool found = false;
    each_unanswered(table, row, [&](Change) { found = true; });
    return found;
  }

  /// Where others write beside us, the rows are locked first, so that the log has all their changes.
  void replay_own_changes(const Table& table, Changes& changes) {
    if (bench_.transaction.logs_writes())
      bench_.transaction.fetch(table, changes.after, [](size_t, const Rows&) {});
    bench_.past.catch_up();
    const Rules rules = table.rules();
    for (size_t i = 0; i < changes.size(); ++i) {
      if (settles(changes.actions[i])) replay_on(table, rules, changes, i);
    }
  }

  void replay_on(const Table& table, const Rules& rules, Changes& changes, size_t index) {
    const auto written = changes.after.edit(index);
    row_.assign(written.size(), {});
    if (changes.actions[index] == Action::settled) std::ranges::copy(written, row_.begin());
    each_unanswered(table, written, [&](Change own) { merge(row_, own, table, rules, sums_); });
    changes.actions[index] = exists(row_) ? Action::settled : Action::settled_absence;
    if (exists(row_)) std::ranges::copy(row_, written.begin());
  }

  const Bench& bench_;
  Misfits misfits_{bench_, Side::child};
  bool has_children_;
  bool is_recovering_;  // Any row may be one that the parent has yet to settle.
  BatchNumber answered_;
  std::vector<Value> row_;
  Arena sums_;
};

}  // namespace

std::unique_ptr<Applier> make_childs_applier(const Bench& bench, bool has_children, bool is_recovering) {
  return std::make_unique<FromParent>(bench, has_children, is_recovering);
}

}  // namespace packmule
