// The application that the fleet runs: its tables, a drawn publication and tree, and its writes. It keeps its
// own account of what was written, which owes nothing to the product.
#pragma once

#include "tests/simulator/fleet.hpp"

namespace packmule::test {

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
    /// If set, the only column that is written, so that its few values meet in every order.
    std::string focus;
  };

  /// Sets up a drawn fleet, and lets its first loads arrive.
  Business(Fleet& fleet, const Habits& habits);

  static Habits draw_habits(Dice& dice);
  void write(Member& at);
  /// Sets a column of an item to a value that is never used again, and returns it.
  int edit(Member& at, int item, const std::string& column);

  static constexpr int accounts = 3;
  static constexpr int first_hidden_item = 100;

  /// Marked values, which only one write ever sets.
  std::set<int> written;
  /// Those that a later write at some site replaced or deleted, having seen them.
  std::set<int> superseded;
  std::array<int64_t, accounts> balances{};
  size_t events = 0;
  bool filters_on_state = false;

 private:
  Publication draw_publication(bool at_root);
  void grow_tree();
  int mark();
  /// Runs it, and notes which marked values it made and did away with.
  void change_items(Member& at, const std::string& statement);
  void write_item(Member& at);
  void write_line(Member& at);
  void transfer(Member& at);
  int owner_for(const Member& at);

  Fleet& fleet_;
  Dice& dice_;
  Habits habits_;
  int last_mark_ = 1000;
};

}  // namespace packmule::test
