#include "publications/lineage.hpp"

#include <algorithm>
#include <utility>

#include "model/packing.hpp"

namespace packmule {

AudienceSets::Set AudienceSets::of(const std::vector<Audience>& audiences) {
  const auto [known, is_new] = numbers_.try_emplace(audiences, static_cast<Set>(sets_.size()));
  if (is_new) sets_.push_back(audiences);
  return known->second;
}

AudienceSets::Set AudienceSets::join(Set a, Set b) {
  if (a == nobody || b == nobody || a == b) return std::max(a, b);
  const auto [known, is_new] = unions_.try_emplace(std::minmax(a, b));
  if (!is_new) return known->second;
  std::vector<Audience> both;
  std::ranges::set_union(sets_[a], sets_[b], std::back_inserter(both));
  return known->second = of(both);
}

/// Some rows, and their ancestors in their own table. These may form circles.
struct Lineage::Tree {
  Start vertices;
  std::unordered_map<std::string, size_t> ancestors;
  std::multimap<size_t, size_t> followers;
};

Lineage::Lineage(Catalog& catalog, const Selection& selection, const Claimants& claimants,
                 const Leniency& leniency, AudienceSets& sets)
    : catalog_(catalog), selection_(selection), leniency_(leniency), sets_(sets) {
  const Table& table = *selection.table;
  const Criteria& criteria = selection.criteria;
  if (selection.has_roots())
    roots_ = &catalog.filter(
        table, leniency.ignores_where ? Criteria{.subscribe_by = criteria.subscribe_by} : criteria);
  if (selection.gates_followers() && !selection.leads.empty() && !leniency.ignores_where)
    gate_ = &catalog.filter(table, {.where = criteria.where, .reads = criteria.reads});
  std::map<std::string, std::vector<Audience>> by_label;
  std::vector<Audience> everybody;
  for (const auto& [audience, value] : claimants) {
    if (leniency.tested != nullptr) by_stake_.emplace(claim_on(selection, value).stake, audience);
    for (auto* list : {&everybody, &by_label[roots_ != nullptr ? roots_->label_of(value) : ""]}) {
      if (list->empty() || list->back() != audience) list->push_back(audience);
    }
  }
  for (const auto& [label, audiences] : by_label) by_label_[label] = sets.of(audiences);
  everybody_ = sets.of(everybody);
  for (const Lead& lead : selection.leads) {
    if (lead.followed == &selection) {
      own_leads_.push_back(&lead);
    } else {
      others_.emplace_back(&lead,
                           std::make_unique<Lineage>(catalog, *lead.followed, claimants, leniency, sets));
    }
  }
}

void Lineage::forget() {
  ancestors_.clear();
  for (const auto& [lead, theirs] : others_) theirs->forget();
}

std::vector<Lineage::Set> Lineage::test(const Rows& rows, bool are_followed) {
  Start found = start(rows, are_followed);
  if (!own_leads_.empty()) climb(rows, found);
  return std::move(found.sets);
}

Lineage::Set Lineage::audiences_of(const std::vector<Stake>& stakes) {
  const auto [known, is_new] = by_stakes_.try_emplace(stakes);
  if (!is_new) return known->second;
  for (const Stake stake : stakes) {
    for (auto [claim, end] = by_stake_.equal_range(stake); claim != end; ++claim)
      known->second = sets_.join(known->second, sets_.of({claim->second}));
  }
  return known->second;
}

std::vector<Lineage::Set> Lineage::recall_or_test(const Rows& followed) {
  if (leniency_.tested == nullptr || !selection_.is_related()) return test(followed, true);
  std::vector<Set> sets(followed.size());
  std::vector<Stake> stakes;
  std::vector<size_t> places;
  Rows unknown(followed.width());
  for (size_t i = 0; i < followed.size(); ++i) {
    if (leniency_.tested->find(*selection_.table, followed[i], stakes)) {
      sets[i] = audiences_of(stakes);
    } else {
      std::ranges::copy(followed[i], unknown.add().begin());
      places.push_back(i);
    }
  }
  if (places.empty()) return sets;
  const auto found = test(unknown, true);
  for (size_t i = 0; i < places.size(); ++i) sets[places[i]] = found[i];
  return sets;
}

Lineage::Start Lineage::start(const Rows& rows, bool are_followed) {
  Start found{std::vector<Set>(rows.size()), std::vector<bool>(rows.size(), true)};
  Rows labels;
  if (roots_ != nullptr) roots_->label(rows, labels);
  for (size_t i = 0; i < labels.size(); ++i) {
    const auto claimed = labels[i][0].present() ? by_label_.find(labels[i][0].bytes()) : by_label_.end();
    if (claimed != by_label_.end()) found.sets[i] = claimed->second;
  }
  if (gate_ != nullptr) gate_->label(rows, labels);
  for (size_t i = 0; gate_ != nullptr && i < rows.size(); ++i) found.may_follow[i] = labels[i][0].present();
  for (const auto& [lead, theirs] : others_) follow_other(*lead, *theirs, rows, found);
  for (size_t i = 0; are_followed && leniency_.vouches_for && i < rows.size(); ++i) {
    if (found.sets[i] == AudienceSets::nobody && leniency_.vouches_for(*selection_.table, rows[i]))
      found.sets[i] = everybody_;
  }
  return found;
}

void Lineage::follow_other(const Lead& lead, Lineage& theirs, const Rows& rows, Start& found) {
  const Table& table = *lead.followed->table;
  // Neighbours that are alike to a join, such as the lines of one invoice, go to it as one.
  Rows leaders(rows.width());
  std::vector<size_t> starts;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i > 0 && exists(rows[i]) == exists(rows[i - 1]) && !differ_in(rows[i], rows[i - 1], selection_.hands))
      continue;
    std::ranges::copy(rows[i], leaders.add().begin());
    starts.push_back(i);
  }
  starts.push_back(rows.size());
  catalog_.join(selection_, lead, Toward::followed)
      .each(leaders, [&](std::span<const size_t> sources, const Rows& matched) {
        // Followers of one row mostly lie together. Others are worth finding if that row costs joins of its
        // own.
        Rows distinct(table.width());
        std::vector<size_t> places;
        std::unordered_map<std::string, size_t> known;
        for (size_t i = 0; i < matched.size(); ++i) {
          size_t place = distinct.size();
          if (i > 0 && same(table.key(matched[i]), table.key(matched[i - 1]))) {
            place = places.back();
          } else if (!lead.followed->leads.empty()) {
            place = known.try_emplace(packed(table.key(matched[i])), place).first->second;
          }
          if (place == distinct.size()) std::ranges::copy(matched[i], distinct.add().begin());
          places.push_back(place);
        }
        const auto sets = theirs.recall_or_test(distinct);
        for (size_t i = 0; i < sources.size(); ++i) {
          for (size_t row = starts[sources[i]]; row < starts[sources[i] + 1]; ++row) {
            if (found.may_follow[row]) found.sets[row] = sets_.join(found.sets[row], sets[places[i]]);
          }
        }
      });
}

Rows Lineage::add_level(const Rows& level, size_t first_vertex, Tree& tree) {
  const Table& table = *selection_.table;
  auto& [sets, may_follow] = tree.vertices;
  Rows next(table.width());
  for (const Lead* lead : own_leads_) {
    catalog_.join(selection_, *lead, Toward::followed)
        .each(level, [&](std::span<const size_t> sources, const Rows& matched) {
          for (size_t i = 0; i < sources.size(); ++i) {
            const size_t follower = first_vertex + sources[i];
            if (!tree.vertices.may_follow[follower]) continue;
            auto key = packed(table.key(matched[i]));
            if (const auto known = ancestors_.find(key); known != ancestors_.end()) {
              tree.vertices.sets[follower] = sets_.join(tree.vertices.sets[follower], known->second);
              continue;
            }
            const auto [vertex, is_new] =
                tree.ancestors.try_emplace(std::move(key), tree.vertices.sets.size() + next.size());
            if (is_new) next.add(matched[i]);
            tree.followers.emplace(vertex->second, follower);
          }
        });
  }
  const Start above = start(next, true);
  sets.insert(sets.end(), above.sets.begin(), above.sets.end());
  may_follow.insert(may_follow.end(), above.may_follow.begin(), above.may_follow.end());
  return next;
}

void Lineage::climb(const Rows& rows, Start& found) {
  constexpr size_t most_remembered = 1U << 19;
  if (ancestors_.size() > most_remembered) ancestors_.clear();
  Tree tree{found};
  auto& sets = tree.vertices.sets;
  for (Rows level = add_level(rows, 0, tree); !level.empty();)
    level = add_level(level, sets.size() - level.size(), tree);
  std::vector<size_t> changed;
  for (size_t vertex = rows.size(); vertex < sets.size(); ++vertex) changed.push_back(vertex);
  while (!changed.empty()) {
    const size_t vertex = changed.back();
    changed.pop_back();
    for (auto [edge, end] = tree.followers.equal_range(vertex); edge != end; ++edge) {
      const Set joined = sets_.join(sets[edge->second], sets[vertex]);
      if (std::exchange(sets[edge->second], joined) != joined) changed.push_back(edge->second);
    }
  }
  for (const auto& [key, vertex] : tree.ancestors) ancestors_[key] = sets[vertex];
  std::copy_n(sets.begin(), rows.size(), found.sets.begin());
}

}  // namespace packmule
