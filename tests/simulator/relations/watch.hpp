// What must hold at every moment. A scan ends with a commit, so a look at a parent after each of its agent's
// commits finds all that a child can have been owed at a scan.
#pragma once

#include "tests/simulator/relations/firm.hpp"
#include "tests/simulator/relations/management.hpp"
#include "tests/simulator/relations/wiretap.hpp"

namespace packmule::test::related {

class Watch {
 public:
  /// Sets up the fleet below its root, and checks every message and every pass from then on.
  Watch(Fleet& fleet, Firm& firm);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  const Management& management() const { return *management_; }
  void change_something();
  /// For a fleet that has been drained.
  void check_all_was_heard();

 private:
  /// What a batch may show.
  struct Warrant {
    std::set<RowName> rows;
    std::map<std::string, std::set<std::string>> columns;
  };

  struct File {
    Wiretap wiretap;
    Warrant warrant;  // For the batches of the command in hand.
    std::map<BatchNumber, Warrant> warrants;
    BatchNumber last_made;
    std::set<RowName> known;
    std::vector<Stock> states;  // Those that it has been owed, from the one that it last showed.
  };

  void look_at(Member& parent);
  void close_warrants(Member& parent);
  void check_disclosure(const Member& child, const Disclosure& disclosure);
  void check_shows_one_state(Member& child);
  void check_followers(Member& child);

  Fleet& fleet_;
  Firm& firm_;
  std::map<std::string, File> files_;  // By child.
  std::optional<Management> management_;
};

}  // namespace packmule::test::related
