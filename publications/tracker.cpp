#include "publications/tracker.hpp"

#include <array>
#include <utility>

#include "model/packing.hpp"
#include "publications/key_windows.hpp"

namespace packmule {
namespace {

constexpr size_t sorter_budget = 16U << 20;

}  // namespace

Tracker::Tracker(Catalog& catalog, Store& store, IndexJournal& journal,
                 const std::set<const Shares*>& all_shares)
    : catalog_(catalog),
      store_(store),
      journal_(journal),
      tested_(store.folder()),
      suspects_(std::make_unique<Sorter>(store.folder(), sorter_budget)) {
  for (const Shares* shares : all_shares) {
    for (const auto& [id, share] : *shares) {
      for (const Claim& claim : share.claims) {
        if (!claim.selection->is_related()) continue;
        tracked_[id].claims.try_emplace(claim.stake, claim);
        for (const Lead& lead : claim.selection->leads)
          tracked_[lead.followed->table->id].followers.emplace(claim.selection, &lead);
      }
    }
  }
  for (auto& [id, tracked] : tracked_) {
    tracked.table = catalog.find(id);
    for (const auto& [stake, claim] : tracked.claims) tracked.stakes.push_back(stake);
  }
}

const std::vector<Stake>& Tracker::stakes(TableId table) const {
  static const std::vector<Stake> none;
  const auto found = tracked_.find(table);
  return found == tracked_.end() ? none : found->second.stakes;
}

Membership& Tracker::membership(Tracked& tracked) {
  if (tracked.membership) return *tracked.membership;
  tracked.membership.emplace(catalog_, *tracked.table, Leniency{.tested = &tested_});
  for (Audience place = 0; place < tracked.stakes.size(); ++place)
    tracked.membership->add(place, tracked.claims.at(tracked.stakes[place]));
  return *tracked.membership;
}

void Tracker::plan(Snapshot& snapshot, const std::set<TableId>& touched, const std::map<TableId, Gap>& gaps,
                   Netting& log) {
  log_ = &log;
  const bool is_in_doubt = are_subqueries_in_doubt(store_.read());
  const auto is_touched = [&](const std::string& name) {
    return is_in_doubt || touched.contains(catalog_.id_of_any(name));
  };
  for (auto& [id, tracked] : tracked_) {
    for (const auto& [stake, claim] : tracked.claims)
      tracked.is_swept = tracked.is_swept || std::ranges::any_of(claim.selection->criteria.reads, is_touched);
    snapshot.hold(id);
    for (const auto& [stake, claim] : tracked.claims) {
      for (const auto& name : claim.selection->criteria.reads) snapshot.hold(catalog_.id_of_any(name));
    }
    tracked.has_gap = gaps.contains(id);
    if (tracked.has_gap) sweep_followers(tracked);
  }
}

/// Old images, which would lead to the rows that followed them, are not to be had.
void Tracker::sweep_followers(const Tracked& tracked) {
  for (const auto& [follower, lead] : tracked.followers) tracked_.at(follower->table->id).is_swept = true;
}

std::vector<bool> Tracker::compare(Tracked& tracked, const std::function<Row(size_t)>& key_of,
                                   const Rows* was, size_t count) {
  std::vector<Stake> stakes;
  std::string key;
  const auto pack = [&](size_t row) {
    key.clear();
    ByteWriter out(key);
    pack_key(tracked.table->id, tracked.table->key(key_of(row)), out);
  };
  verdict_.held.clear();
  {
    const auto store = store_.read();
    for (size_t row = 0; row < count; ++row, verdict_.held.end_row()) {
      if (was != nullptr && !exists((*was)[row])) continue;
      pack(row);
      stakes_at_last_scan(store, key, stakes);
      for (const Stake stake : stakes) {
        const auto found = std::ranges::lower_bound(tracked.stakes, stake);
        if (found != tracked.stakes.end() && *found == stake)
          verdict_.held.add(std::array{static_cast<Audience>(found - tracked.stakes.begin())});
      }
    }
  }
  std::vector<bool> moved(count);
  for (size_t row = 0; row < count; ++row) {
    if (std::ranges::equal(verdict_.held[row], verdict_.belongs[row])) continue;
    moved[row] = true;
    stakes.clear();
    for (const Audience place : verdict_.belongs[row]) stakes.push_back(tracked.stakes[place]);
    pack(row);
    journal_.set(key, stakes);
    if (!moved_.empty()) moved_.back()->add(key, {});
  }
  return moved;
}

const Tracker::Verdict* Tracker::take(const NetRows& net) {
  const auto found = tracked_.find(net.table->id);
  if (found == tracked_.end() || found->second.has_gap) return nullptr;
  Tracked& tracked = found->second;
  std::vector<bool> moved(net.size());
  if (!tracked.stakes.empty()) {
    tested_.close_below(net.table->id);
    membership(tracked).test(*net.now, verdict_.belongs);
    if (!tracked.followers.empty()) remember(tracked, *net.now);
    moved = compare(tracked, [&](size_t row) { return net.keys[row]; }, &net.was, net.size());
  }
  Rows leading(net.table->width());
  for (size_t row = 0; row < net.size(); ++row) {
    const auto changes_input = [&](const auto& each) {
      return differ_in(net.was[row], (*net.now)[row], each.second->followed->inputs);
    };
    const bool is_changed = std::ranges::any_of(tracked.followers, changes_input);
    if (is_changed && exists(net.was[row])) std::ranges::copy(net.was[row], leading.add().begin());
    if ((is_changed || moved[row]) && !tracked.followers.empty())
      std::ranges::copy((*net.now)[row], leading.add().begin());
  }
  suspect_followers(tracked, leading);
  return tracked.stakes.empty() ? nullptr : &verdict_;
}

void Tracker::remember(const Tracked& tracked, const Rows& rows) {
  std::vector<Stake> stakes;
  for (size_t row = 0; row < rows.size(); ++row) {
    stakes.clear();
    for (const Audience place : verdict_.belongs[row]) stakes.push_back(tracked.stakes[place]);
    if (exists(rows[row])) tested_.add(*tracked.table, rows[row], stakes);
  }
}

void Tracker::suspect_followers(const Tracked& tracked, const Rows& rows) {
  for (const auto& [follower, lead] : tracked.followers) {
    const Table& table = *follower->table;
    if (const Tracked& theirs = tracked_.at(table.id); rows.empty() || theirs.has_gap || theirs.is_swept)
      continue;
    catalog_.join(*follower, *lead, Toward::followers)
        .each(rows, [&](std::span<const size_t>, const Rows& matched) {
          for (size_t i = 0; i < matched.size(); ++i) {
            if (const auto key = packed_key(table, matched[i]); !log_->has(key)) suspects_->add(key, {});
          }
        });
  }
}

bool Tracker::is_settled(Bytes key) {
  return std::any_of(moved_.begin(), moved_.end() - 1, [&](const auto& round) { return round->has(key); });
}

/// Joins rounds as a binary counter carries, so that a long chain of rows leaves few to search.
void Tracker::join_rounds(size_t rounds) {
  for (; rounds % 2 == 0; rounds /= 2) {
    auto both = std::make_unique<Sorter>(store_.folder(), sorter_budget);
    for (int half = 0; half < 2; ++half, moved_.pop_back())
      moved_.back()->each([&](Bytes key, Bytes) { both->add(key, {}); });
    moved_.push_back(std::move(both));
  }
}

void Tracker::judge(Tracked& tracked, const Rows& rows,
                    const std::function<void(const Table&, const Rows&, const Verdict&)>& visit) {
  const auto moved = compare(tracked, [&](size_t row) { return rows[row]; }, &rows, rows.size());
  Rows leading(rows.width());
  for (size_t row = 0; row < rows.size(); ++row) {
    if (moved[row]) std::ranges::copy(rows[row], leading.add().begin());
  }
  if (leading.empty()) return;
  suspect_followers(tracked, leading);
  visit(*tracked.table, rows, verdict_);
}

void Tracker::each_other(View& view,
                         const std::function<void(const Table&, const Rows&, const Verdict&)>& visit) {
  for (auto& each : tracked_) {
    Tracked& tracked = each.second;
    if (!tracked.is_swept || tracked.has_gap) continue;
    membership(tracked).read_table(view, store_.folder(), [&](const Rows& rows, const Members& belongs) {
      Rows unlogged(rows.width());
      verdict_.belongs.clear();
      for (size_t i = 0; i < rows.size(); ++i) {
        if (log_->has(packed_key(*tracked.table, rows[i]))) continue;
        std::ranges::copy(rows[i], unlogged.add().begin());
        verdict_.belongs.add(belongs[i]);
        verdict_.belongs.end_row();
      }
      judge(tracked, unlogged, visit);
    });
  }
  for (size_t rounds = 0; !suspects_->empty(); ++rounds) {
    if (rounds > 0) join_rounds(rounds);
    const auto round = std::exchange(suspects_, std::make_unique<Sorter>(store_.folder(), sorter_budget));
    moved_.push_back(std::make_unique<Sorter>(store_.folder(), sorter_budget));
    KeyWindows windows([&](TableId id) -> const Table& { return *tracked_.at(id).table; },
                       [&](const Table& table, const Rows& keys) {
                         view.fetch(table, keys, [&](size_t, const Rows& rows) {
                           membership(tracked_.at(table.id)).test(rows, verdict_.belongs);
                           judge(tracked_.at(table.id), rows, visit);
                         });
                       });
    round->each([&](Bytes key, Bytes) {
      if (!is_settled(key)) windows.add(key);
    });
    windows.flush();
  }
}

void Tracker::index_what_is_new(View& view, const Tracker& earlier, const std::map<TableId, Gap>& gaps) {
  for (const auto& [id, tracked] : earlier.tracked_) {
    if (!tracked.stakes.empty() && stakes(id).empty()) journal_.clear(id);
  }
  for (auto& each : tracked_) {
    Tracked& tracked = each.second;
    if (tracked.stakes.empty() ||
        (!gaps.contains(each.first) && std::ranges::includes(earlier.stakes(each.first), tracked.stakes)))
      continue;
    journal_.clear(each.first);
    std::vector<Stake> covering;
    membership(tracked).read_table(view, store_.folder(), [&](const Rows& rows, const Members& belongs) {
      for (size_t row = 0; row < rows.size(); ++row) {
        covering.clear();
        for (const Audience place : belongs[row]) covering.push_back(tracked.stakes[place]);
        if (!covering.empty()) journal_.set(packed_key(*tracked.table, rows[row]), covering);
      }
    });
  }
}

}  // namespace packmule
