#include "apply/applier.hpp"

namespace packmule {

void Applier::log(const Table& table, Row key, Row before, BatchNumber base, bool settle) {
  const bool there = exists(before);
  at_.transaction.log({&table,
                       there ? Before::present : Before::absent,
                       there ? before : table.key(key),
                       {at_.link, base, settle}});
}

void Applier::log_conflict(const Table& table, std::string_view kind, Row old, Row lost, Row kept) {
  Conflict conflict{.time = at_.now,
                    .link = at_.peer.text(),
                    .table = table.name,
                    .kind = kind,
                    .key_width = table.key_width,
                    .old = old,
                    .lost = lost,
                    .kept = kept};
  for (const Column& column : table.columns) conflict.columns.emplace_back(column.name);
  at_.transaction.add_conflict(conflict);
}

void Applier::erase(const Table& table, Row row) {
  Changes one;
  one.reset(table.width());
  std::ranges::copy(table.key(row), one.add(Action::erase).begin());
  at_.transaction.write(table, one);
}

Error Applier::broken_by(const StuckRow& stuck) {
  return {Remedy::hold_link,
          fmt::format("{} ({}, {})", stuck.reason, stuck.table.name, stuck.table.show_key(stuck.row[0])),
          stuck.obstacle.empty() ? "Change the row or the constraint, and run again."
                                 : "Change one of the two rows, and run again."};
}

}  // namespace packmule
