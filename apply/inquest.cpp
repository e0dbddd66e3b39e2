#include "apply/inquest.hpp"

#include "apply/merge.hpp"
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

Doubt Doubt::on(const Table& table, Row row, Token scan) {
  return {fingerprint(packed_key(table, row)), scan};
}

bool has_sums(const Rules& rules) { return std::ranges::contains(rules, Resolve::add, &Rule::resolve); }

bool is_evident(Change change, Row current, const Rules& rules) {
  if (takes_row_away(change.action)) return !exists(current);
  // Two increments from one value may well reach the same sum.
  return exists(current) && agree(current, change.after) &&
         !(change.action == Action::update && adds_to_sum(change, rules));
}

bool Inquest::suspects(LinkId link, const Table& table, const Rules& rules, Change change,
                       const Provenance& from) {
  const Warrant warrant = *from.warrant;
  if (warrant == Warrant::none || (warrant == Warrant::doubtful && !knows_lost)) return true;
  bool is_lost = false;
  if (warrant == Warrant::doubtful)
    lost.find(link, table, change.after,
              [&](BatchNumber, Change earlier) { is_lost = is_lost || overlap(table, earlier, change); });
  if (is_lost || doubted.empty() || !adds_to_sum(change, rules)) return is_lost;
  return std::ranges::any_of(doubts_on(table, change.after), [&](const Doubt& doubt) {
    const auto sight = sights.find(doubt.scan);
    return doubt.has_sums && (!doubt.scan || sight == sights.end() || from.replayed <= sight->second ||
                              warrant != Warrant::chained);
  });
}

std::span<const Doubt> Inquest::doubts_on(const Table& table, Row row) const {
  if (doubted.empty()) return {};
  return std::ranges::equal_range(doubted, Doubt::on(table, row).row, {}, &Doubt::row);
}

std::vector<size_t> Weighing::weigh(const Changes& offered, size_t first, const Rows& current, Rows& seen) {
  std::vector<size_t> taken;
  bench_.past.catch_up();
  authority_.examine(current, current);
  for (size_t i = 0; i < current.size(); ++i) {
    const Change change = offered[first + i];
    if (change.action == Action::ask) continue;
    const Evidence row = evidence_on(change, current[i], i);
    Ruling ruling = rule_on(inquest_.aim, row);
    if (ruling == Ruling::leave && row.is_at_child && from_.lacks_values) ruling = Ruling::settle;
    if (ruling == Ruling::take && (inquest_.has_other_history || undoes_replay(change)))
      ruling = Ruling::log_and_take;
    if (ruling == Ruling::leave) continue;
    ++inquest_.differing;
    if (ruling == Ruling::log_and_settle && row.childs == News::unknown && row.may_be_taken && row.is_owed &&
        row.is_at_child && merge_three_ways(change, current[i], seen.edit(i), seen.arena())) {
      taken.push_back(first + i);
      continue;
    }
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
  if ((inquest_.went_back || from_.may_hold_news) && !row.is_at_parent &&
      bench_.past.was_erased_by_peer(table_, offered.after))
    row.parents = News::some;
  if (has_older_news(offered.after, current)) row.parents = News::none;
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
  row.is_new = row.is_new && !inquest_.has_moved_on;
  bench_.past.each_sent(table_, key, inquest_.survey, note_late);
  bench_.past.if_changed_by_others(table_, key, note_late);
}

News Weighing::childs_news(Row key, bool is_at_child) {
  std::optional<Action> last;
  inquest_.news.find(bench_.link, table_, key, [&](BatchNumber, Change change) { last = change.action; });
  if (last && (is_at_child || last == Action::erase)) return News::some;
  return from_.may_hold_news || last == Action::settled_absence ? News::unknown : News::none;
}

/// Takes out of a row what we have sent that the child has not seen. False unless that was only updates.
bool Weighing::rewind(std::span<Value> row, std::vector<bool>& is_overwritten, Arena& keeper) {
  bool is_exact = true;
  inquest_.lost.find(bench_.link, table_, row, [&](BatchNumber, Change) { is_exact = false; });
  bench_.past.if_changed_by_others(table_, row, [&](Change) { is_exact = false; });
  bench_.past.each_sent(table_, row, from_.base, [&](Change sent) {
    is_exact = is_exact && sent.action == Action::update;
    for (size_t i = table_.key_width; is_exact && i < row.size(); ++i) {
      if (!sent.after[i].present()) continue;
      const bool is_sum = !sent.before.empty() && sent.before[i].present() && row[i].type() != Type::real;
      const auto earlier =
          is_sum ? add_difference(row[i], sent.after[i], sent.before[i], table_.columns[i].kind, keeper)
                 : std::nullopt;
      if (earlier)
        row[i] = earlier->has_bytes() ? Value::of(earlier->type(), keeper.keep(earlier->bytes())) : *earlier;
      if (!earlier) is_overwritten[i] = true;
    }
  });
  return is_exact;
}

/// Where only the child's log is lost, our own batches tell what its row was. Its sums then add, and its
/// other values are taken unless we have written those columns too.
bool Weighing::merge_three_ways(Change offered, Row current, std::span<Value> seen, Arena& keeper) {
  if (inquest_.aim != Aim::recover || inquest_.is_blind || inquest_.went_back || inquest_.has_moved_on ||
      !inquest_.doubted.empty())
    return false;
  std::vector<Value> earlier(current.begin(), current.end());
  std::vector<bool> is_overwritten(earlier.size());
  if (!rewind(earlier, is_overwritten, keeper)) return false;
  std::vector<Value> lost(earlier.size());
  bool loses = false;
  bool wins = false;
  for (size_t i = 0; i < earlier.size(); ++i) {
    const Value theirs = offered.after[i];
    const bool differs = theirs.present() && !equivalent(table_.columns[i].kind, theirs,
                                                         is_overwritten[i] ? current[i] : earlier[i]);
    seen[i] = differs && !is_overwritten[i] ? earlier[i] : theirs.present() ? theirs : current[i];
    if (i < table_.key_width || (differs && is_overwritten[i])) lost[i] = theirs;
    loses = loses || (differs && is_overwritten[i]);
    wins = wins || (differs && !is_overwritten[i]);
  }
  if (loses) bench_.log_conflict(table_, conflict_kind::maybe_applied, {}, lost, current);
  if (wins) bench_.log_conflict(table_, conflict_kind::replaced, {}, current, offered.after);
  return true;
}

/// The row was here before the time that we have lost.
bool Weighing::may_have_been_deleted(Row key) {
  std::optional<Action> first;
  inquest_.news.find(bench_.link, table_, key,
                     [&](BatchNumber, Change change) { first = first.value_or(change.action); });
  return first == Action::ask;
}

bool Weighing::alters_sums(Change offered, Row current) const {
  for (size_t i = 0; i < share_.rules.size(); ++i) {
    if (share_.rules[i].resolve == Resolve::add && offered.after[i].present() &&
        (!exists(current) || offered.after[i] != current[i]))
      return true;
  }
  return false;
}

/// A value that the child has just sent again may have lost to one of ours, in the time that we have lost.
bool Weighing::undoes_replay(Change offered) {
  bool undoes = false;
  bench_.past.if_unscanned(table_, offered.after, [&](Change replayed) {
    for (size_t i = table_.key_width; i < table_.width() && replayed.action != Action::erase; ++i) {
      const bool was_written = replayed.action == Action::insert || replayed.before[i] != replayed.after[i];
      const bool stays = offered.action != Action::erase &&
                         (!offered.after[i].present() || offered.after[i] == replayed.after[i] ||
                          share_.rules[i].resolve == Resolve::add);
      undoes = undoes || (was_written && !stays);
    }
  });
  return undoes;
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
  if (ruling == Ruling::log_and_take && !exists(current) && may_have_been_deleted(theirs))
    bench_.log_conflict(table_, conflict_kind::replaced, theirs, {}, theirs);
  if (ruling >= Ruling::take && inquest_.went_back) note_brought_back(offered, current);
}

void Weighing::note_brought_back(Change offered, Row current) {
  constexpr size_t most_without_sums = 1'000'000;
  Doubt doubt = Doubt::on(table_, offered.after);
  doubt.has_sums = alters_sums(offered, current);
  if (!from_.may_hold_news)
    inquest_.news.find(bench_.link, table_, offered.after,
                       [&](BatchNumber mark, Change) { doubt.scan = {mark.value}; });
  bool is_all_ours = doubt.scan && offered.action != Action::erase;
  bench_.past.if_unscanned(table_, offered.after, [&](Change) { is_all_ours = false; });
  std::vector<Value> image(offered.after.begin(), offered.after.end());
  for (size_t i = 0; i < image.size(); ++i) image[i] = image[i].present() ? image[i] : current[i];
  if (is_all_ours) doubt.image = fingerprint(packed(image));
  if (doubt.has_sums || (is_all_ours && inquest_.brought_back.size() < most_without_sums))
    inquest_.brought_back.push_back(doubt);
}

/// Whether the row is as another child gave it back, from a scan that this child has seen, and a later one
/// too.
bool Weighing::has_older_news(Row key, Row current) {
  return exists(current) && std::ranges::any_of(inquest_.doubts_on(table_, key), [&](const Doubt& doubt) {
           bool has_seen = false;
           bool has_seen_later = false;
           inquest_.news.find(bench_.link, table_, key, [&](BatchNumber mark, Change) {
             has_seen_later = has_seen && mark.value != doubt.scan.value;
             has_seen = has_seen || mark.value == doubt.scan.value;
           });
           return has_seen_later && doubt.image == fingerprint(packed(current));
         });
}

}  // namespace packmule
