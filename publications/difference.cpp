#include "publications/difference.hpp"

#include <set>

namespace packmule {
namespace {

const Share* rows_of(const Shares& shares, TableId table) {
  const auto share = shares.find(table);
  return share != shares.end() && share->second.gets_rows() ? &share->second : nullptr;
}

std::set<Stake> stakes_of(const Share* share) {
  std::set<Stake> stakes;
  for (const Claim& claim : share == nullptr ? std::span<const Claim>() : share->claims)
    stakes.insert(claim.stake);
  return stakes;
}

std::vector<ColumnIndex> new_columns(const Share& from, const Share& to) {
  auto columns = to.sent;
  std::erase_if(columns, [&](ColumnIndex i) { return from.view->find(to.table->columns[i].id).has_value(); });
  return columns;
}

/// Audience 2n is what transition n starts from, and 2n + 1 what it ends with.
void visit_row(const Table& table, Row row, std::span<const Audience> audiences,
               const std::vector<std::vector<ColumnIndex>>& gained, const DifferenceVisitor& visitor) {
  for (size_t i = 0; i < audiences.size(); ++i) {
    const size_t transition = audiences[i] / 2;
    const bool was_held = audiences[i] % 2 == 0;
    if (!was_held || i + 1 == audiences.size() || audiences[i + 1] != audiences[i] + 1) {
      visitor.row(transition, {was_held ? Action::removal : Action::insert, {}, row}, table.key(row));
      continue;
    }
    ++i;
    if (gained[transition].empty()) continue;
    std::vector<Value> known(row.begin(), row.end());
    for (const ColumnIndex column : gained[transition]) known[column] = {};
    visitor.row(transition, {Action::update, known, row}, table.key(row));
  }
}

}  // namespace

void each_difference(Catalog& catalog, View& view, const std::filesystem::path& spill_folder,
                     const std::vector<Transition>& transitions, bool lists_leaving_tables,
                     const DifferenceVisitor& visitor) {
  for (const auto& each : catalog.tables()) {
    const Table& table = each.second;
    Membership membership(catalog, table);
    std::vector<std::vector<ColumnIndex>> gained(transitions.size());
    bool differs = false;
    for (Audience i = 0; i < transitions.size(); ++i) {
      const Share* from = rows_of(*transitions[i].from, table.id);
      const Share* to = rows_of(*transitions[i].to, table.id);
      // A child that now only sends up keeps what it has.
      if (to == nullptr && (from == nullptr || transitions[i].to->contains(table.id))) continue;
      if (to == nullptr && from->is_whole() && !lists_leaving_tables) continue;
      if (from != nullptr && to != nullptr) gained[i] = new_columns(*from, *to);
      if (gained[i].empty() && stakes_of(from) == stakes_of(to)) continue;
      if (from != nullptr) membership.add(2 * i, from->claims);
      if (to != nullptr) membership.add(2 * i + 1, to->claims);
      visitor.start(i, to != nullptr ? *to : *from);
      differs = true;
    }
    if (!differs) continue;
    membership.read_table(view, spill_folder, [&](const Rows& rows, const Members& members) {
      for (size_t row = 0; row < rows.size(); ++row)
        visit_row(table, rows[row], members[row], gained, visitor);
    });
  }
}

}  // namespace packmule
