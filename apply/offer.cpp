#include "apply/offer.hpp"

namespace packmule {

std::vector<size_t> Offer::weigh(const Changes& offered, size_t first, const Rows& current) {
  std::vector<size_t> taken;
  bench_.past.catch_up();
  authority_.examine(current, current);
  for (size_t i = 0; i < current.size(); ++i) {
    const Change change = offered[first + i];
    const bool is_absent = change.action == Action::erase;
    if (change.action == Action::ask || (is_absent && !means_deletion(i))) continue;
    const bool differs = is_absent || !exists(current[i]) || !agree(current[i], change.after);
    const Contest contest = contest_of(change.after);
    if (contest != Contest::none) {
      bench_.log(table_, change.after, current[i], from_.base, true);
      // An offered sum may hold increments that are here already.
      const auto kind = is_absent                                  ? conflict_kind::delete_update
                        : !exists(current[i])                      ? conflict_kind::update_delete
                        : differs_in_sum(change.after, current[i]) ? conflict_kind::maybe_applied
                                                                   : conflict_kind::update_update;
      if (differs && !(is_absent && contest == Contest::unseen_row))
        bench_.log_conflict(table_, kind, is_absent ? change.after : Row(), is_absent ? Row() : change.after,
                            current[i]);
    } else if (differs || !authority_.owns(i)) {
      if (is_absent && from_.gap != Gap::emptied && share_.terms.direction == Direction::both)
        bench_.log_conflict(table_, conflict_kind::replaced, {}, current[i], {});
      if (!is_absent && blanks_a_value(change.after, current[i]))
        bench_.log_conflict(table_, conflict_kind::replaced, {}, current[i], change.after);
      taken.push_back(first + i);
    }
  }
  return taken;
}

bool Offer::differs_in_sum(Row offered, Row current) const {
  for (size_t i = 0; i < offered.size(); ++i) {
    if (share_.rules[i].resolve == Resolve::add && offered[i].present() && offered[i] != current[i])
      return true;
  }
  return false;
}

/// As a rebuild does that forgets a column.
bool Offer::blanks_a_value(Row offered, Row current) const {
  for (size_t i = 0; i < offered.size() && exists(current) && share_.terms.direction != Direction::down;
       ++i) {
    if (offered[i] == Value::null() && current[i] != Value::null()) return true;
  }
  return false;
}

/// A child that only sends up never had all the rows that are its own.
bool Offer::means_deletion(size_t index) const {
  return share_.terms.deletes && share_.terms.direction != Direction::up && authority_.ownership(index).owned;
}

Offer::Contest Offer::contest_of(Row key) {
  Contest contest = Contest::none;
  const auto note = [&](Change change) {
    if (contest == Contest::none)
      contest = change.action == Action::insert ? Contest::unseen_row : Contest::changed_row;
  };
  bench_.past.each_sent(table_, key, from_.base, note);
  bench_.past.if_changed_by_others(table_, key, note);
  return contest;
}

void add_as_change(const Table& table, Change offered, Row current, Changes& changes) {
  const bool is_update = offered.action != Action::erase && exists(current);
  const auto after = changes.add(is_update ? Action::update : offered.action);
  const auto before = changes.before.add();
  std::ranges::copy(offered.after, after.begin());
  for (size_t i = table.key_width; is_update && i < after.size(); ++i) {
    if (after[i] == current[i]) after[i] = {};
    if (after[i].present()) before[i] = current[i];
  }
}

}  // namespace packmule
