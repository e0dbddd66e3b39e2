#include "apply/applier.hpp"

namespace packmule {

void Bench::log(const Table& table, Row key, Row before, BatchNumber base, bool settle) const {
  transaction.log(entry_before(table, key, before, {link, base, settle}));
}

void Bench::log_conflict(const Table& table, std::string_view kind, Row old, Row lost, Row kept) const {
  Conflict conflict{.time = now,
                    .link = peer.text(),
                    .table = table.name,
                    .kind = kind,
                    .key_width = table.key_width,
                    .old = old,
                    .lost = lost,
                    .kept = kept};
  for (const Column& column : table.columns) conflict.columns.emplace_back(column.name);
  transaction.add_conflict(conflict);
}

void Bench::log_lost_change(const Table& table, std::string_view kind, Change change, Row kept) const {
  const bool has_old = change.action == Action::update || takes_row_away(change.action);
  std::vector<Value> old(change.before.begin(), change.before.end());
  old.resize(has_old ? table.width() : 0);
  if (has_old) std::ranges::copy(table.key(change.after), old.begin());
  log_conflict(table, kind, old, takes_row_away(change.action) ? Row() : change.after, kept);
}

void Bench::give_up_on(const StuckRow& stuck, const std::string& offender) const {
  found.add(offender, {reason_of(stuck), stuck.obstacle.empty() ? "Change the row or the constraint"
                                                                : "Change one of the two rows"});
  write_row(transaction, stuck.table, stuck.row[0], {}, {link});
}

void add_write(const Table& table, Row current, Row result, Changes& writes) {
  if (exists(result) ? same(current, result) : !exists(current)) return;
  const Action action = !exists(result) ? Action::erase : exists(current) ? Action::update : Action::insert;
  const auto write = writes.add(action);
  std::ranges::copy(table.key(exists(result) ? result : current), write.begin());
  for (size_t i = table.key_width; i < result.size(); ++i) {
    if (action == Action::insert || result[i] != current[i]) write[i] = result[i];
  }
}

void write_row(Transaction& transaction, const Table& table, Row current, Row result, Origin origin) {
  Changes one;
  one.reset(table.width());
  add_write(table, current, result, one);
  transaction.write(table, one, origin);
}

std::string reason_of(const StuckRow& stuck) {
  return fmt::format("{} ({}, {})", stuck.reason, stuck.table.name, stuck.table.show_key(stuck.row[0]));
}

}  // namespace packmule
