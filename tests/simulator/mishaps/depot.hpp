// The application that mishaps befall: items, their parts, a drawn publication and tree, and its writes.
#pragma once

#include "tests/simulator/mishaps/account.hpp"

namespace packmule::test::mishaps {

/// The statement that makes a table of whole numbers, whose first column is its key.
std::string creation(Engine engine, const std::string& table, const Lines& columns);
Lines columns_of(Member& at, const std::string& table);

class Depot {
 public:
  struct Habits {
    bool has_sole_writers = false;  ///< Each row is written at one site only, and none moves.
    Duration keep = std::chrono::days(30);
  };

  /// Sets up a drawn fleet, and lets its first loads arrive.
  Depot(Fleet& fleet, Account& account, const Habits& habits);

  void write(Member& at);
  void stop_increments() { increments_ = 0; }

  /// Whether the application made the site's tables, and so alters them itself.
  bool has_own_tables(const Member& at) const { return !given_tables_.contains(at.name); }
  /// The WHERE clause, if any, for the rows of its parent's that a child is owed.
  std::string filter(const Member& child, const std::string& table) const;
  bool was_ever_owed(const Member& child, RowKey row) const;
  /// Rows that nobody writes, and that have no counter. They give checksums something to cut up.
  int64_t idle_rows() const { return idle_rows_; }

  std::set<RowKey> written;  ///< Rows, since this was last cleared.
  std::set<RowKey> spared;   ///< Rows that are written no more.

 private:
  struct Facts {
    std::string table;
    RowKey item = 0;       ///< That it follows, or its own key.
    std::set<int> owners;  ///< All that it has had.
    std::string writer;
    int increments = 0;
  };

  Publication publication(bool at_root) const;
  void stock(Member& root);
  void grow_tree();
  void share_out_rows();

  /// The statement for a new item of this owner, or a new part of this item.
  std::string new_row(const Member& at, const std::string& table, int64_t whose);
  void insert(Member& at);
  std::string move(RowKey item);
  std::string edit(Member& at, RowKey row);

  Fleet& fleet_;
  Dice& dice_;
  Account& account_;
  Habits habits_;
  bool is_split_ = dice_.chance(0.6);
  bool parts_follow_ = is_split_ && dice_.chance(0.5);
  bool rows_move_ = is_split_ && !habits_.has_sole_writers && dice_.chance(0.3);
  double inserts_ = dice_.pick<double>({0, 0.15, 0.3});
  double deletes_ = dice_.pick<double>({0, 0.1, 0.25});
  double increments_ = dice_.pick<double>({0.2, 0.5, 0.9});
  int64_t idle_rows_ = dice_.chance(0.15) ? 300 : 0;
  std::map<RowKey, Facts> facts_;
  std::set<std::string> given_tables_;
  RowKey next_key_ = 0;
  int64_t next_mark_ = first_mark;
};

}  // namespace packmule::test::mishaps
