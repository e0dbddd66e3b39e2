#include "apply/reach.hpp"

#include "publications/key_windows.hpp"

namespace packmule {
namespace {

constexpr size_t sorter_budget = 16U << 20;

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
      for (const auto& name : claim.selection->criteria.reads) {
        if (const Table* inner = catalog.find(name);
            inner != nullptr && share.gets_rows() && !share.is_whole())
          readers_[inner->id].insert(id);
      }
    }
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
  if (is_on_trust) {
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
  if (exists(current)) tenure_.vouch_for(table, current);
  if (leading_.empty()) leading_.reset(table.width());
  leading_.add(proposed);
}

void Reach::look_ahead(const Share& share) {
  const TableId id = share.table->id;
  if (!leading_.empty()) {
    for (const Follower& follower : followers_.at(id)) suspect_followers(*share.table, follower);
    leading_.reset(1);
  }
  if (!read_tables_.contains(id)) return;
  for (const TableId reader : readers_.at(id)) {
    const auto [before, is_new] = owned_before_.try_emplace(reader, bench_.spill_folder, sorter_budget);
    Sorter& owned = before->second;
    if (is_new)
      each_owned(shares_.at(reader),
                 [&](Row row) { owned.add(packed_key(*catalog_.find(reader), row), {}); });
  }
}

void Reach::suspect_followers(const Table& table, const Follower& follower) {
  const Selection& selection = *follower.selection;
  const Share& share = shares_.at(selection.table->id);
  if (!share.gets_rows() || share.is_whole()) return;
  Membership membership(catalog_, *share.table);
  membership.add(0, share.claims);
  catalog_.join(selection, *follower.lead, Toward::followers)
      .each(leading_, [&](std::span<const size_t> sources, const Rows& matched) {
        bench_.transaction.fetch(*share.table, matched, [&](size_t first, const Rows& rows) {
          Members owned;
          membership.test(rows, owned);
          Rows passes;
          catalog_
              .filter(*share.table, selection.gates_followers() ? Criteria{.where = selection.criteria.where,
                                                                           .reads = selection.criteria.reads}
                                                                : Criteria())
              .label(rows, passes);
          for (size_t i = 0; i < rows.size(); ++i) {
            if (passes[i][0].present() && !owned.has(i, 0) && !tenure_.was_owned(*share.table, rows[i]))
              gains_.add(packed_key(*share.table, rows[i]), packed_key(table, leading_[sources[first + i]]));
          }
        });
      });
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
  gains_.each([&](Bytes gained, Bytes bringer) {
    if (!made_.has(gained)) refuse(std::string(bringer));
  });
  judge_subqueries();
}

void Reach::judge_trusted() {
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
}

/// Which write did it, there is no telling. So all to the tables that the subquery reads are refused.
void Reach::judge_subqueries() {
  if (bench_.found.size() > 0) return;
  for (auto& [reader, owned_before] : owned_before_) {
    const Table& table = *catalog_.find(reader);
    Sorter& before = owned_before;
    const TableId id = reader;
    bool gains = false;
    each_owned(shares_.at(id), [&](Row row) {
      const auto key = packed_key(table, row);
      if (gains || before.has(key) || made_.has(key) || tenure_.was_owned(table, row)) return;
      gains = true;
      bench_.past.catch_up();
      bench_.past.if_changed_by_others(table, row, [&](Change) { gains = false; });
    });
    inner_writes_.each([&](Bytes key, Bytes) {
      if (gains && readers_.at(table_of_key(key)).contains(id)) refuse(std::string(key));
    });
  }
}

void Reach::refuse(const std::string& key) const {
  bench_.found.add(key, {.reason = "a change reaches beyond the child's own rows", .is_trespass = true});
}

}  // namespace packmule
