#include "tests/simulator/mishaps/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "agent/status.hpp"
#include "agent/verifying.hpp"
#include "tests/simulator/mishaps/story.hpp"
#include "tests/simulator/promises.hpp"

namespace packmule::test::mishaps {
namespace {

Lines sorted_columns(Member& at, const std::string& table, bool after_restores) {
  Lines columns = columns_of(at, table);
  // A column that a restored parent lacks stays, since it may hold the only copy of its values.
  if (after_restores) std::erase(columns, "spare");
  std::ranges::sort(columns);
  return columns;
}

/// Leaves out the rows that both have.
void expect_same_rows(Lines found, Lines owed, const std::string& what) {
  std::ranges::sort(found);
  std::ranges::sort(owed);
  Lines extra;
  Lines missing;
  std::ranges::set_difference(found, owed, std::back_inserter(extra));
  std::ranges::set_difference(owed, found, std::back_inserter(missing));
  expect_same(extra, missing, what);
}

size_t entries_on(const StoreReader& store, ShelfName shelf) {
  size_t count = 0;
  const auto prefix = store_key(shelf);
  store.walk(prefix, prefix, [&](StoreReader::Entry) { return ++count > 0; });
  return count;
}

}  // namespace

void check_convergence(Fleet& fleet, const Depot& depot) {
  const bool after_restores = count_epochs(fleet) > 0;
  for (Member& child : fleet.members) {
    if (child.parent == nullptr) continue;
    for (const std::string table : {"item", "part"}) {
      const Lines columns = sorted_columns(*child.parent, table, after_restores);
      expect_same(sorted_columns(child, table, after_restores), columns, child.name + " has other columns");
      const auto query = fmt::format("SELECT id, {} FROM {}", join(columns, ", "), table);
      expect_same_rows(child.sql.rows(query), child.parent->sql.rows(query + depot.filter(child, table)),
                       fmt::format("{} diverges in {}", child.name, table));
    }
  }
  expect(fleet.root().sql.number("SELECT count(*) FROM item WHERE n IS NULL") == depot.idle_rows(),
         "the root has lost rows that nobody wrote");
}

size_t count_epochs(Fleet& fleet) {
  size_t count = 0;
  for (Member& member : fleet.members) {
    if (member.parent != nullptr) count += stream_to(member, member.parent->name).epoch.count;
  }
  return count;
}

void check_verification_finds_nothing(Fleet& fleet) {
  for (Member& member : fleet.members) request_verification(*member.site, children_of(member), false);
  fleet.heal_and_drain();
  for (Member& member : fleet.members) {
    for (const LinkStatus& each : status_of(*member.site).links) {
      if (!each.link.leads_to_child()) continue;
      expect(each.differing.has_value(), "a verification never ends, of " + each.link.peer.text());
      expect(each.differing == 0U, "a verification finds equal rows to differ, at " + each.link.peer.text());
      ++fleet.tally.verifications;
    }
  }
}

void check_shelves_empty(Fleet& fleet, Duration keep) {
  for (int turn = 0; turn < 2; ++turn) {  // A stray that is given up is remembered for as long again.
    fleet.clock.advance(keep + std::chrono::days(1));
    fleet.heal_and_drain();
  }
  for (Member& member : fleet.members) {
    check_nothing_is_left(member);
    const auto store = member.site->store().read();
    for (const ShelfName shelf : {ShelfName::bodies, ShelfName::strays, ShelfName::stray_bytes,
                                  ShelfName::mishaps, ShelfName::closed_strays, ShelfName::scan_history}) {
      expect(entries_on(store, shelf) <= (shelf == ShelfName::scan_history ? 1 : 0),
             fmt::format("{} never frees its shelf {}", member.name, store_key(shelf)));
    }
  }
}

}  // namespace packmule::test::mishaps
