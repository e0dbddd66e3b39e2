#include "apply/reach.hpp"

#include "publications/key_windows.hpp"

namespace packmule {
namespace {

constexpr size_t sorter_budget = 16U << 20;

bool follows_itself(const Selection& selection) {
  return std::ranges::any_of(selection.leads, [&](const Lead& lead) { return lead.followed == &selection; });
}

/// Such a row may seem the child's by a ring that leads back to it as it was, or to nothing at all.
bool may_close_ring(const Share& share, Row current, Row proposed) {
  return exists(proposed) && !share.terms.handover && !share.is_whole() &&
         std::ranges::any_of(share.claims, [&](const Claim& claim) {
           return follows_itself(*claim.selection) &&
                  (!exists(current) || differ_in(current, proposed, claim.selection->hands));
         });
}

Criteria gate_of(const Selection& selection) {
  if (!selection.gates_followers()) return {};
  return {.where = selection.criteria.where, .reads = selection.criteria.reads};
}

}  // namespace

Reach::Reach(const Bench& bench, Catalog& catalog, const Shares& shares, Tenure& tenure,
             AuthorityOf authority_of)
    : bench_(bench),
      catalog_(catalog),
      shares_(shares),
      tenure_(tenure),
      authority_of_(std::move(authority_of)),
      trusted_(bench.spill_folder, sorter_budget),
      made_(bench.spill_folder, sorter_budget),
      gains_(bench.spill_folder, sorter_budget),
      inner_writes_(bench.spill_folder, sorter_budget) {
  for (const auto& [id, share] : shares) {
    for (const Claim& claim : share.claims) {
      for (const Lead& lead : claim.selection->leads)
        followers_[lead.followed->table->id].insert({claim.selection, &lead});
      if (share.gets_rows() && !share.is_whole()) add_reader(id, *claim.selection, false);
    }
  }
}

/// A table counts as a reader of what the tables that it follows read, where a gain would not show in those.
void Reach::add_reader(TableId reader, const Selection& selection, bool is_indirect) {
  for (const auto& name : selection.criteria.reads) {
    if (const Table* inner = catalog_.find(name)) readers_[inner->id].insert(reader);
  }
  for (const Lead& lead : selection.leads) {
    const Share& theirs = shares_.at(lead.followed->table->id);
    const bool hides_gains = !theirs.gets_rows() || theirs.claims.size() > 1;
    if (lead.followed != &selection && (is_indirect || hides_gains)) add_reader(reader, *lead.followed, true);
  }
}

void Reach::note(const Share& share, Row current, Row proposed, bool is_on_trust) {
  const Table& table = *share.table;
  const auto followers = followers_.find(table.id);
  if ((!share.is_related() && followers == followers_.end() && !readers_.contains(table.id)) ||
      same(current, proposed))
    return;
  const auto key = packed_key(table, exists(current) ? current : proposed);
  if (!exists(current)) made_.add(key, {});
  if (is_on_trust || may_close_ring(share, current, proposed)) {
    trusted_.add(key, to_bytes(!exists(current)));
    tenure_.vouch_for(table, proposed);
  }
  if (readers_.contains(table.id)) {
    inner_writes_.add(key, {});
    read_tables_.insert(table.id);
  }
  const auto is_moved = [&](const Follower& follower) {
    return differ_in(current, proposed, follower.lead->followed->inputs);
  };
  if (followers == followers_.end() || !exists(proposed) || std::ranges::none_of(followers->second, is_moved))
    return;
  if (exists(current) || share.terms.handover) tenure_.vouch_for(table, proposed);
  if (leading_.empty()) leading_.reset(table.width());
  leading_.add(proposed);
}

void Reach::look_ahead(const Share& share) {
  const TableId id = share.table->id;
  if (read_tables_.contains(id)) remember_readers_of(id);
  if (leading_.empty()) return;
  std::vector<Leaders> waiting;
  for (const Follower& follower : followers_.at(id)) {
    Leaders& leaders = waiting.emplace_back(Leaders{follower, Rows(leading_.width())});
    for (size_t i = 0; i < leading_.size(); ++i) {
      leaders.rows.add(leading_[i]);
      leaders.bringers.push_back(packed_key(*share.table, leading_[i]));
    }
  }
  leading_.reset(1);
  std::set<std::string> seen;
  while (!waiting.empty()) {
    const Leaders leaders = std::move(waiting.back());
    waiting.pop_back();
    suspect_followers(leaders, seen, waiting);
  }
}

void Reach::remember_readers_of(TableId inner) {
  for (const TableId reader : readers_.at(inner)) {
    const auto [before, is_new] = owned_before_.try_emplace(reader, bench_.spill_folder, sorter_budget);
    Sorter& owned = before->second;
    if (is_new)
      each_owned(shares_.at(reader),
                 [&](Row row) { owned.add(packed_key(*catalog_.find(reader), row), {}); });
  }
}

/// A follower that the child has on other grounds is no gain, but the rows that follow it in turn may be.
void Reach::suspect_followers(const Leaders& leaders, std::set<std::string>& seen,
                              std::vector<Leaders>& further) {
  const Selection& selection = *leaders.follower.selection;
  const Table& table = *selection.table;
  const Share& share = shares_.at(table.id);
  enum : Audience { on_any_grounds, by_this_selection };
  Membership membership(catalog_, table);
  membership.add(on_any_grounds, share.claims);
  for (const Claim& claim : share.claims) {
    if (claim.selection == &selection) membership.add(by_this_selection, claim);
  }
  std::vector<Leaders> next;
  for (const Follower& follower :
       followers_.contains(table.id) ? followers_.at(table.id) : std::set<Follower>()) {
    if (follower.lead->followed == &selection) next.push_back({follower, Rows(table.width())});
  }
  const auto suspect = [&](Row row, bool is_owned, const std::string& bringer) {
    const auto key = packed_key(table, row);
    if (share.gets_rows() && !is_owned && !tenure_.was_owned(table, row)) gains_.add(key, bringer);
    if (next.empty() || !seen.insert(to_bytes(selection.fingerprint) + key).second) return;
    for (Leaders& each : next) {
      each.rows.add(row);
      each.bringers.push_back(bringer);
    }
  };
  catalog_.join(selection, *leaders.follower.lead, Toward::followers)
      .each(leaders.rows, [&](std::span<const size_t> sources, const Rows& matched) {
        bench_.transaction.fetch(table, matched, [&](size_t first, const Rows& rows) {
          Members owned;
          membership.test(rows, owned);
          Rows passes;
          catalog_.filter(table, gate_of(selection)).label(rows, passes);
          for (size_t i = 0; i < rows.size(); ++i) {
            if (passes[i][0].present() && !owned.has(i, by_this_selection))
              suspect(rows[i], owned.has(i, on_any_grounds), leaders.bringers[sources[first + i]]);
          }
        });
      });
  for (Leaders& each : next) {
    if (!each.rows.empty()) further.push_back(std::move(each));
  }
}

void Reach::each_owned(const Share& share, const std::function<void(Row)>& visit) {
  Membership membership(catalog_, *share.table);
  membership.add(0, share.claims);
  membership.read_table(bench_.transaction, bench_.spill_folder,
                        [&](const Rows& rows, const Members& members) {
                          for (size_t i = 0; i < rows.size(); ++i) {
                            if (members.has(i, 0)) visit(rows[i]);
                          }
                        });
}

void Reach::judge() {
  judge_trusted();
  judge_gains();
  judge_subqueries();
}

void Reach::judge_gains() {
  const auto judge_rows = [&](const Table& table, const Rows& rows) {
    Membership membership(catalog_, table);
    membership.add(0, shares_.at(table.id).claims);
    Members owned;
    membership.test(rows, owned);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (owned.has(i, 0))
        gains_.find(packed_key(table, rows[i]), [&](Bytes, Bytes bringer) { refuse(std::string(bringer)); });
    }
  };
  KeyWindows windows([&](TableId id) -> const Table& { return *shares_.at(id).table; },
                     [&](const Table& table, const Rows& keys) {
                       bench_.transaction.fetch(table, keys,
                                                [&](size_t, const Rows& rows) { judge_rows(table, rows); });
                     });
  gains_.each([&](Bytes gained, Bytes) {
    if (!made_.has(gained)) windows.add(gained);
  });
  windows.flush();
}

void Reach::judge_trusted() {
  trusted_.each([&](Bytes key, Bytes) {
    const auto& claims = shares_.at(table_of_key(key)).claims;
    if (std::ranges::any_of(claims, [](const Claim& claim) { return follows_itself(*claim.selection); }))
      tenure_.doubt(key);
  });
  for (const bool are_new : {true, false}) {
    KeyWindows windows([&](TableId id) -> const Table& { return *shares_.at(id).table; },
                       [&](const Table& table, const Rows& keys) {
                         bench_.transaction.fetch(table, keys, [&](size_t, const Rows& rows) {
                           const auto kept = authority_of_(shares_.at(table.id)).keeps(rows, !are_new);
                           for (size_t i = 0; i < rows.size(); ++i) {
                             if (exists(rows[i]) && !kept[i]) refuse(packed_key(table, rows[i]));
                           }
                         });
                       });
    trusted_.each([&](Bytes key, Bytes is_new) {
      if (from_bytes<bool>(is_new) == are_new) windows.add(key);
    });
    windows.flush();
  }
  tenure_.end_doubts();
}

bool Reach::has_gained(TableId reader) {
  const Table& table = *catalog_.find(reader);
  Sorter& before = owned_before_.at(reader);
  bool gains = false;
  each_owned(shares_.at(reader), [&](Row row) {
    const auto key = packed_key(table, row);
    if (gains || before.has(key) || made_.has(key) || tenure_.was_owned(table, row)) return;
    gains = true;
    bench_.past.catch_up();
    bench_.past.if_changed_by_others(table, row, [&](Change) { gains = false; });
  });
  return gains;
}

/// Which write did it, there is no telling. So all to the tables that the subquery reads are refused.
void Reach::judge_subqueries() {
  if (bench_.found.size() > 0) return;
  for (const auto& each : owned_before_) {
    if (!has_gained(each.first)) continue;
    inner_writes_.each([&](Bytes key, Bytes) {
      if (readers_.at(table_of_key(key)).contains(each.first)) refuse(std::string(key));
    });
  }
}

void Reach::note_cascade(const Table& table, Row row) {
  if (!readers_.contains(table.id)) return;
  remember_readers_of(table.id);
  cascaded_.try_emplace(table.id, table.key_width).first->second.add(table.key(row));
}

void Reach::judge_cascades(const References& references) {
  for (const auto& [inner, keys] : cascaded_) {
    if (std::ranges::none_of(readers_.at(inner), [&](TableId reader) { return has_gained(reader); }))
      continue;
    for (size_t i = 0; i < keys.size(); ++i) refuse(references.root_of(*catalog_.find(inner), keys[i]));
  }
}

void Reach::refuse(const std::string& key) const {
  bench_.found.add(key, {.reason = "a change reaches beyond the child's own rows", .is_trespass = true});
}

}  // namespace packmule
