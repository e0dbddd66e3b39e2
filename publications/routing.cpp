#include "publications/routing.hpp"

namespace packmule {

std::optional<Owed> owed_to_child(std::span<const Stretch> history, const Relation& relation) {
  const Row now = history.back().after;
  Row known = history.front().before;
  bool held = relation.held;
  bool changed_by_others = false;
  bool wrote = false;
  for (const Stretch& stretch : history) {
    if (!relation.link || stretch.arrival.link != relation.link) {
      // Cut into batches, even a change that was undone has been sent.
      changed_by_others = changed_by_others || relation.portion == Portion::settled_rows ||
                          (relation.link && !same(stretch.before, stretch.after));
      continue;
    }
    const bool crossed = changed_by_others || relation.last_sent > stretch.arrival.base;
    if (crossed || stretch.arrival.settle) {
      if (relation.portion == Portion::changes) return std::nullopt;
      // Only a removal shows that the row was the child's, so that its later writes are accepted. They will
      // cross it.
      if (relation.held && !relation.belongs && exists(now)) return Owed{Action::removal};
      return Owed{relation.belongs ? Action::settled : Action::settled_absence, {}, now};
    }
    known = stretch.after;
    held = exists(known);
    wrote = true;
  }
  // A later batch of the child's may bring back a row that it took out of its subscription, and would cross
  // the removal unseen.
  const bool goes_last = wrote && !relation.belongs;
  if (relation.portion == (goes_last ? Portion::changes : Portion::settled_rows)) return std::nullopt;
  if (relation.belongs) return Owed{held ? Action::update : Action::insert, known, now};
  if (held) return Owed{exists(now) ? Action::removal : Action::erase};
  return std::nullopt;
}

void owed_to_parent(std::span<const Stretch> history, LinkId parent, std::optional<Row> purged,
                    std::vector<Owed>& owed) {
  owed.clear();
  const auto add = [&](Row from, Row to) {
    if (exists(to)) owed.push_back({exists(from) ? Action::update : Action::insert, from, to});
    if (exists(from) && !exists(to) && !purged) owed.push_back({Action::erase, from});
  };
  Row from = history.front().before;
  bool asks = false;
  for (const Stretch& stretch : history) {
    if (stretch.arrival.link != parent) continue;
    add(from, stretch.before);
    from = stretch.after;
    asks = asks || stretch.arrival.settle;
  }
  const Stretch& last = history.back();
  add(from, purged && !exists(last.after) && last.arrival.link != parent ? *purged : last.after);
  if (asks) owed.push_back({Action::ask});
}

void add_overwritten(std::span<const Stretch> history, LinkId parent, Rows& images) {
  Row known = history.front().before;
  for (const Stretch& stretch : history) {
    if (stretch.arrival.link != parent) continue;
    if (exists(stretch.before) && (stretch.arrival.settle || !same(known, stretch.before)))
      images.add(stretch.before);
    known = stretch.after;
  }
}

bool says_anything(const Owed& owed, std::span<const ColumnIndex> columns) {
  return owed.action != Action::update ||
         std::ranges::any_of(columns, [&](ColumnIndex i) { return owed.from[i] != owed.to[i]; });
}

void add_change(const Owed& owed, Row key, std::span<const ColumnIndex> columns,
                const std::vector<bool>& with_old_value, Changes& changes) {
  const auto after = changes.add(owed.action);
  const auto before = !with_old_value.empty() ? changes.before.add() : std::span<Value>();
  const bool gives_new = !takes_row_away(owed.action) && owed.action != Action::ask;
  const bool gives_old = !with_old_value.empty() && (owed.action == Action::update ||
                                                     (owed.action == Action::erase && !owed.from.empty()));
  for (size_t i = 0; i < key.size(); ++i) after[i] = changes.after.keep(key[i]);
  for (size_t i = key.size(); i < columns.size(); ++i) {
    const ColumnIndex column = columns[i];
    if (owed.action == Action::update && owed.from[column] == owed.to[column]) continue;
    if (gives_new) after[i] = changes.after.keep(owed.to[column]);
    if (gives_old && with_old_value[i]) before[i] = changes.before.keep(owed.from[column]);
  }
}

}  // namespace packmule
