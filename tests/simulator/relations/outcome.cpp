#include "tests/simulator/relations/outcome.hpp"

#include <fmt/core.h>

#include "tests/simulator/promises.hpp"

namespace packmule::test::related {
namespace {

RowName row_of(const Conflict& conflict) {
  return {std::string(conflict.table), static_cast<int>(conflict.loser()[0].as_integer())};
}

void check_convergence(Member& child, const Entitlement& entitlement) {
  const auto tables = tables_at(child);
  for (const auto& table : all_tables()) {
    const auto columns = join(entitlement.columns(table), ", ");
    const auto what = fmt::format("{} diverges in {}", child.name, table);
    if (!columns.empty()) {
      const auto owed =
          fmt::format("{0} SELECT {1} FROM {2} WHERE id IN (SELECT id FROM owed_{2}) ORDER BY id",
                      entitlement.owed(), columns, table);
      expect_same(child.sql.rows(fmt::format("SELECT {} FROM {} ORDER BY id", columns, table)),
                  child.parent->sql.rows(owed), what);
    } else if (std::ranges::count(tables, table) > 0) {
      expect_same(child.sql.rows("SELECT * FROM " + table), {}, what);
    }
  }
}

void check_nothing_lost(Fleet& fleet, const Firm& firm, const Stock& first_stock) {
  const Stock stock = stock_at(fleet.root());
  std::set<int> accounted = firm.superseded;
  std::set<RowName> deleted = firm.deleted;
  for (const auto& [row, note] : stock) accounted.insert(note);
  for (Member& member : fleet.members) {
    member.site->database().read_conflicts([&](const Conflict& conflict) {
      if (conflict.kind == conflict_kind::refused) ++fleet.tally.refusals;
      if (conflict.kind == conflict_kind::cascaded) {
        ++fleet.tally.cascades;
        if (!exists(conflict.kept)) deleted.insert(row_of(conflict));
      }
      for (size_t i = 0; i < conflict.lost.size(); ++i) {
        if (conflict.columns[i] == "note") accounted.insert(static_cast<int>(conflict.lost[i].as_integer()));
      }
    });
  }
  for (const auto& [row, note] : first_stock)
    expect(stock.contains(row) || deleted.contains(row),
           "the root has lost " + row.text() + ", which nobody deleted");
  for (const auto& [mark, row] : firm.written)
    expect(accounted.contains(mark), fmt::format("the value {} of {} is lost in silence", mark, row.text()));
}

}  // namespace

void check_outcome(Fleet& fleet, const Firm& firm, const Management& management, const Stock& first_stock) {
  for (Member& member : fleet.members) {
    if (member.parent != nullptr) check_convergence(member, management.entitlement(member));
    check_nothing_is_left(member);
  }
  check_nothing_lost(fleet, firm, first_stock);
  expect_same(fleet.root().sql.rows(R"(
    SELECT 'invoice', id FROM invoice WHERE customer NOT IN (SELECT id FROM customer) AND customer IS NOT NULL
    UNION ALL SELECT 'line', id FROM line WHERE invoice NOT IN (SELECT id FROM invoice) AND invoice IS NOT NULL)"),
              {}, "the root has orphans");
}

void check_nothing_was_refused(Member& child) {
  child.parent->site->database().read_conflicts([&](const Conflict& conflict) {
    expect(conflict.link != child.name || conflict.kind == conflict_kind::update_update,
           fmt::format("{} wrote {}, which was its own, and met {}", child.name, row_of(conflict).text(),
                       conflict.kind));
  });
}

}  // namespace packmule::test::related
