#include "apply/from_parent.hpp"

#include "apply/merge.hpp"

namespace packmule {
namespace {

class FromParent final : public Applier {
 public:
  FromParent(Setting setting, bool has_children) : Applier(std::move(setting)), has_children_(has_children) {}

  void apply(const Table& table, Changes& changes, BatchNumber base) override {
    if (std::ranges::find(changes.actions, Action::ask) != changes.actions.end())
      malformed("change from a parent");
    answered_ = base;
    if (at_.past.has_unscanned() || has_children_) log_rows(table, changes);
    for (size_t i = 0; i < changes.size(); ++i) {
      if (settles(changes.actions[i])) replay_own_changes(table, changes, i);
    }
    at_.transaction.write(table, changes);
  }

  void finish() override {
    while (const auto stuck = at_.transaction.place_waiting_rows()) {
      const Table& table = stuck->table;
      // If both rows are as the parent has them, then the constraint is ours alone, and asking would never
      // end.
      if (stuck->obstacle.empty() ||
          !(is_unanswered(table, stuck->obstacle[0]) || is_unanswered(table, stuck->row[0]))) {
        throw broken_by(*stuck);
      }
      const Row displaced = stuck->obstacle[0];
      log(table, displaced, displaced, {}, true);
      log_conflict(table, conflict_kind::displaced, {}, displaced, stuck->row[0]);
      erase(table, displaced);
    }
  }

 private:
  void log_rows(const Table& table, const Changes& changes) {
    Rows keys(table.key_width);
    for (size_t i = 0; i < changes.size(); ++i) {
      bool wanted = has_children_;
      if (!wanted) at_.past.if_unscanned(table, changes.after[i], [&](Change) { wanted = true; });
      if (wanted) keys.add(table.key(changes.after[i]));
    }
    at_.transaction.fetch(table, keys, [&](size_t first, const Rows& current) {
      for (size_t i = 0; i < current.size(); ++i) log(table, keys[first + i], current[i], {}, false);
    });
  }

  /// The changes of ours that the parent had not applied when it read the row.
  void each_unanswered(const Table& table, Row row, const std::function<void(Change)>& visit) {
    at_.past.each_sent(table, row, answered_, [&](Change change) {
      if (change.action != Action::ask) visit(change);
    });
    at_.past.if_unscanned(table, row, [&](Change change) {
      if (change.action != Action::erase || exists(change.before)) visit(change);
    });
  }

  bool is_unanswered(const Table& table, Row row) {
    bool found = false;
    each_unanswered(table, row, [&](Change) { found = true; });
    return found;
  }

  void replay_own_changes(const Table& table, Changes& changes, size_t index) {
    const auto written = changes.after.edit(index);
    row_.assign(written.size(), {});
    if (changes.actions[index] == Action::settled) std::ranges::copy(written, row_.begin());
    each_unanswered(table, written, [&](Change own) { merge(row_, own, table.key_width); });
    changes.actions[index] = exists(row_) ? Action::settled : Action::settled_absence;
    if (exists(row_)) std::ranges::copy(row_, written.begin());
  }

  bool has_children_;
  BatchNumber answered_;
  std::vector<Value> row_;
};

}  // namespace

std::unique_ptr<Applier> make_childs_applier(Applier::Setting setting, bool has_children) {
  return std::make_unique<FromParent>(std::move(setting), has_children);
}

}  // namespace packmule
