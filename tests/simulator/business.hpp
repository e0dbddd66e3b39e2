// The application that the fleet runs: its tables, a drawn publication and tree, and its writes. It keeps its
// own account of what was written, which owes nothing to the product.
#pragma once

#include "tests/simulator/fleet.hpp"

namespace packmule::test {

/// The marked values that a site's items hold.
std::set<int> marks_at(Member& at);

class Business {
 public:
  /// Which writes there are, beside plain edits.
  struct Habits {
    int keys = 1;
    bool deletes = false;
    bool moves = false;     ///< Between owners, and out of the WHERE.
    bool collides = false;  ///< On a unique value.
    bool refers = false;    ///< With a foreign key that cascades.
    bool trespasses = false;
    bool truncates = false;  ///< At PostgreSQL sites.
    /// If set, the only column that is written, so that its few values meet in every order.
    std::string focus;
  };

  /// Sets up a drawn fleet, and lets its first loads arrive.
  Business(Fleet& fleet, const Habits& habits);

  static Habits draw_habits(Dice& dice);
  /// At a PostgreSQL site, it may also leave a transaction open, or end one that it left open.
  void write(Member& at);
  void end_long_transactions();
  /// Sets a column of an item to a value that is never used again, and returns it.
  int edit(Member& at, int item, const std::string& column);

  static constexpr int accounts = 3;
  static constexpr int first_hidden_item = 100;
  /// A long transaction begins with an event marked above this, and ends with one that has the opposite mark.
  static constexpr int first_paired_mark = 1'000'000;

  /// Marked values, which only one write ever sets.
  std::set<int> written;
  /// Those that a later write at some site replaced or deleted, having seen them.
  std::set<int> superseded;
  std::array<int64_t, accounts> balances{};
  size_t events = 0;
  bool filters_on_state = false;

 private:
  struct LongTransaction {
    Sql sql;
    int mark;
    size_t passes;  ///< Its site's, when it began.
  };

  Publication draw_publication(bool at_root);
  void grow_tree();
  int mark();
  /// Runs it, and notes which marked values it made and did away with.
  void change_items(Member& at, const std::string& statement);
  void write_item(Member& at);
  void write_line(Member& at);
  void transfer(Member& at);
  void truncate(Member& at);
  void begin_long_transaction(Member& at);
  void end_long_transaction(Member& at);
  int owner_for(const Member& at);

  Fleet& fleet_;
  Dice& dice_;
  Habits habits_;
  int last_mark_ = 1000;
  std::map<const Member*, LongTransaction> long_transactions_;
  const Member* truncates_events_ = nullptr;
};

}  // namespace packmule::test
