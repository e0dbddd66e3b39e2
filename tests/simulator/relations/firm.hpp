// The application of a firm whose rows belong to reps by relation, and its own account of what it wrote.
#pragma once

#include "tests/simulator/relations/stock.hpp"

namespace packmule::test::related {

/// What a site's application does, each beside all that come before it.
enum class Manners {
  idle,
  polite,      ///< It edits its rows, and adds followers to them.
  moving,      ///< It changes what decides whose rows are, and deletes.
  trespassing  ///< It names rows that it does not have.
};

class Firm {
 public:
  /// Gives the fleet its root.
  explicit Firm(Fleet& fleet);

  void write(Member& at, Manners manners);

  bool deletes = true;

  /// Marked values, which only one write ever sets, with their rows.
  std::map<int, RowName> written;
  /// Those that a later write at some site replaced or deleted, having seen them.
  std::set<int> superseded;
  /// By any site's application, or by a cascade in its transaction.
  std::set<RowName> deleted;
  /// For each site, the rows that were written there or below.
  std::map<const Member*, std::set<RowName>> touched;

 private:
  /// What one write has to choose from.
  struct Desk {
    Manners manners;
    Stock stock;
    std::string table;
  };

  int any_row(const Desk& desk, const std::string& table);
  std::string any_value(const Desk& desk, const std::string& column);
  std::string draw_insert(const Desk& desk);
  std::string draw_write(const Desk& desk, int id);
  void run(Member& at, const std::string& statement, const Stock& before);
  void write_as_root();

  Fleet& fleet_;
  Dice& dice_;
  int last_mark_ = 1000;
  int last_id_ = 100;
};

}  // namespace packmule::test::related
