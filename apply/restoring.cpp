#include "apply/restoring.hpp"

#include "apply/applier.hpp"
#include "apply/conforming.hpp"
#include "apply/merge.hpp"

namespace packmule {
namespace {

Error cannot(const std::string& cause, const std::string& next_step) {
  return {Remedy::person, cause, fmt::format("Nothing was changed. {}, and restore it again.", next_step)};
}

std::vector<Value> restored_row(const Table& table, const Rules& rules, const Conflict& conflict, Row current,
                                bool is_parents, Arena& keeper) {
  if (!exists(conflict.lost)) return {};
  if (!exists(current) && exists(conflict.old)) {
    throw cannot(fmt::format("conflict {} changed only some columns of {} ({}), and that row is gone",
                             conflict.id, table.name, table.show_key(conflict.lost)),
                 "Insert the row");
  }
  if (table.key_blocks && conflict.kind == conflict_kind::skipped && !exists(conflict.old) &&
      exists(current) && !is_parents && !agree(current, conflict.lost)) {
    throw cannot(
        fmt::format("conflict {} would overwrite another row, which has the same generated key ({}, {})",
                    conflict.id, table.name, table.show_key(current)),
        "Give that row another key");
  }
  std::vector<Value> row(current.begin(), current.end());
  for (size_t i = 0; i < conflict.lost.size(); ++i) {
    const Value lost = conflict.lost[i];
    const bool is_difference =
        rules[i].resolve == Resolve::add && exists(conflict.old) && conflict.old[i].present();
    if (lost.present())
      row[i] = is_difference
                   ? add_difference(current[i], conflict.old[i], lost, table.columns[i].kind, keeper)
                         .value_or(lost)
                   : lost;
  }
  return row;
}

}  // namespace

void restore_conflict(Transaction& transaction, const Catalog& catalog, const Conflict& conflict,
                      LinkId parent) {
  const Table* table = catalog.find(conflict.table);
  if (table == nullptr || !std::ranges::equal(conflict.columns, table->columns, {}, {}, &Column::name)) {
    throw Error(
        Remedy::person,
        fmt::format("{} is no longer replicated as it was at conflict {}", conflict.table, conflict.id),
        "Nothing was changed. Write the values by hand, from: packmule conflicts --json");
  }
  // The parent has this change already. Sent back, it would count twice in an `add` column.
  const bool is_parents = parent && conflict.kind == conflict_kind::skipped;
  const Arrival arrival = is_parents ? Arrival{.link = parent, .settle = true} : Arrival();
  Rows key(table->key_width);
  key.add(table->key(conflict.loser()));
  transaction.fetch(*table, key, [&](size_t, const Rows& current) {
    Rows restored(table->width());
    restored.add(
        restored_row(*table, catalog.rules_of(*table), conflict, current[0], is_parents, restored.arena()));
    if (const Fitting fitting = conform(transaction, *table, restored)[0]; fitting.fit == Fit::misfit)
      throw cannot(reason_of(fitting, *table, key[0]), "Change the column");
    const Row row = restored[0];
    transaction.log(entry_before(*table, key[0], current[0], arrival));
    write_row(transaction, *table, current[0], row, {arrival.link});
  });
}

void check_restored(Transaction& transaction) {
  if (const auto stuck = transaction.place_waiting_rows())
    throw cannot(reason_of(*stuck), "Change what is in its way");
  if (const auto broken = transaction.broken_references(); !broken.empty())
    throw cannot(broken[0].reason, "Mend that first");
}

}  // namespace packmule
