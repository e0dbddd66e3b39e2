#pragma once

#include "tests/simulator/fleet.hpp"
#include "tests/simulator/relations/plan.hpp"

namespace packmule::test::related {

struct RowName {
  std::string table;
  int id = 0;

  std::string text() const { return table + " " + std::to_string(id); }
  auto operator<=>(const RowName&) const = default;
};

/// Some rows, each with its note.
using Stock = std::map<RowName, int>;

/// Those of `all_tables` that it has.
std::vector<std::string> tables_at(Member& at);
Stock stock_at(Member& at);
Stock stock_owed(Member& parent, const Entitlement& entitlement);
std::string show(const Stock& stock);

}  // namespace packmule::test::related
