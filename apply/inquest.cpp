#include "apply/inquest.hpp"

#include <utility>

#include "model/packing.hpp"
#include "store/fingerprint.hpp"

namespace packmule {
namespace {

bool adds_to_sum(Change change, const Rules& rules) {
  for (size_t i = 0; i < rules.size(); ++i) {
    if (rules[i].resolve == Resolve::add && change.after[i].present()) return true;
  }
  return false;
}

bool overlap(const Table& table, Change one, Change other) {
  if (one.action == Action::ask) return false;
  if (one.action != Action::update || other.action != Action::update) return true;
  for (size_t i = table.key_width; i < table.width(); ++i) {
    if (one.after[i].present() && other.after[i].present()) return true;
  }
  return false;
}

}  // namespace

uint64_t row_name(const Table& table, Row row) { return fingerprint(packed_key(table, row)); }

bool has_sums(const Rules& rules) {
  return std::ranges::find(rules, Resolve::add, &Rule::resolve) != rules.end();
}

bool is_evident(Change change, Row current, const Rules& rules) {
  if (takes_row_away(change.action)) return !exists(current);
  // Two increments from one value may well reach the same sum.
  return exists(current) && agree(current, change.after) &&
         !(change.action == Action::update && adds_to_sum(change, rules));
}

bool Inquest::suspects(LinkId link, const Table& table, const Rules& rules, Change change, Warrant warrant) {
  if (warrant == Warrant::none || (warrant == Warrant::doubtful && !knows_lost)) return true;
  bool is_lost = false;
  if (warrant == Warrant::doubtful)
    lost.find(link, table, change.after,
              [&](BatchNumber, Change earlier) { is_lost = is_lost || overlap(table, earlier, change); });
  return is_lost || (!doubted.empty() && adds_to_sum(change, rules) &&
                     std::ranges::binary_search(doubted, row_name(table, change.after)));
}

bool Inquest::was_erased_elsewhere(LinkId link, const Table& table, Row key) {
  if (const auto read = std::exchange(read_relayed, {})) read(relayed);
  bool was_erased = false;
  relayed.find(link, table, key, [&](BatchNumber, Change change) {
    was_erased = was_erased || change.action == Action::erase;
  });
  return was_erased;
}

std::vector<size_t> Weighing::weigh(const Changes& offered, size_t first, const Rows& current) {
  std::vector<size_t> taken;
  bench_.past.catch_up();
  authority_.examine(current, current);
  for (size_t i = 0; i < current.size(); ++i) {
    const Change change = offered[first + i];
    if (change.action == Action::ask) continue;
    const Evidence row = evidence_on(change, current[i], i);
    Ruling ruling = rule_on(inquest_.aim, row);
    if (ruling == Ruling::leave && row.is_at_child && from_.lacks_values) ruling = Ruling::settle;
    if (ruling == Ruling::take && row.childs == News::unknown && inquest_.is_unproven)
      ruling = Ruling::log_and_take;
    if (ruling == Ruling::leave) continue;
    ++inquest_.differing;
    if (inquest_.aim != Aim::check) carry_out(ruling, change, current[i]);
    if (ruling >= Ruling::take) taken.push_back(first + i);
  }
  return taken;
}

Evidence Weighing::evidence_on(Change offered, Row current, size_t index) {
  const Terms& terms = share_.terms;
  Evidence row{.is_at_child = offered.action != Action::erase, .is_at_parent = exists(current)};
  row.is_alike = row.is_at_child && row.is_at_parent && agree(current, offered.after);
  row.is_owed = row.is_at_parent && authority_.owns(index);
  if (!row.is_at_child && (!row.is_owed || !share_.gets_rows())) return {};
  find_parents_news(offered.after, row);
  // A change to what it follows may be moving it.
  if (row.is_at_parent && share_.is_related() && bench_.past.has_unscanned())
    row.is_in_flight = row.is_in_flight || row.is_owed != tenure_.is_indexed(table_, share_.claims, current);
  if (!row.is_at_child && !terms.deletes) {  // It may have been purged.
    row.is_owed = inquest_.aim >= Aim::recover && row.parents != News::none;
    return row;
  }
  if (inquest_.went_back && !row.is_at_parent &&
      inquest_.was_erased_elsewhere(bench_.link, table_, offered.after))
    row.parents = News::some;
  row.childs = childs_news(offered.after, row.is_at_child);
  if (row.childs == News::unknown && terms.direction == Direction::down && !inquest_.went_back)
    row.childs = News::none;
  // After we went back, a row may be missing there because we took it away. And a sum may hold what our own
  // parent has already, and would add again.
  row.may_be_taken =
      terms.direction != Direction::down &&
      !(inquest_.went_back && !row.is_at_child && row.childs != News::some) &&
      !(inquest_.went_back && inquest_.provided.contains(table_.id) && alters_sums(offered, current));
  return row;
}

void Weighing::find_parents_news(Row key, Evidence& row) {
  row.parents = inquest_.is_blind ? News::unknown : News::none;
  const auto note = [&](Change change) {
    if (row.parents != News::some) row.is_new = change.action == Action::insert;
    row.parents = News::some;
  };
  const auto note_late = [&](Change change) {
    note(change);
    row.is_in_flight = true;
  };
  bench_.past.each_sent(table_, key, from_.base, note);
  row.is_new = row.is_new && inquest_.knows_base;
  inquest_.lost.find(bench_.link, table_, key, [&](BatchNumber, Change change) {
    row.is_new = row.is_new || change.action == Action::insert;
    note(change);
  });
  bench_.past.each_sent(table_, key, inquest_.survey, note_late);
  bench_.past.if_changed_by_others(table_, key, note_late);
}

News Weighing::childs_news(Row key, bool is_at_child) {
  std::optional<Action> last;
  inquest_.news.find(bench_.link, table_, key, [&](BatchNumber, Change change) { last = change.action; });
  if (last && (is_at_child || last == Action::erase)) return News::some;
  return from_.may_hold_news || last == Action::settled_absence ? News::unknown : News::none;
}

bool Weighing::alters_sums(Change offered, Row current) const {
  for (size_t i = 0; i < share_.rules.size(); ++i) {
    if (share_.rules[i].resolve == Resolve::add && offered.after[i].present() &&
        (!exists(current) || offered.after[i] != current[i]))
      return true;
  }
  return false;
}

void Weighing::carry_out(Ruling ruling, Change offered, Row current) {
  const Row theirs = offered.action == Action::erase ? Row() : offered.after;
  if (ruling < Ruling::take) bench_.log(table_, offered.after, current, from_.base, true);
  if (ruling == Ruling::log_and_settle) {
    bench_.log_conflict(table_,
                        inquest_.aim == Aim::recover ? conflict_kind::maybe_applied : conflict_kind::replaced,
                        theirs.empty() ? offered.after : Row(), theirs, current);
  }
  if (ruling == Ruling::log_and_take && exists(current))
    bench_.log_conflict(table_, conflict_kind::replaced, {}, current, theirs);
  if (ruling >= Ruling::take && inquest_.went_back && alters_sums(offered, current))
    inquest_.brought_back.push_back(row_name(table_, offered.after));
}

}  // namespace packmule
