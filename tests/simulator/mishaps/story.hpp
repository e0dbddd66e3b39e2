#pragma once

#include "delivery/stream.hpp"
#include "tests/simulator/mishaps/backups.hpp"
#include "tests/simulator/mishaps/diary.hpp"
#include "tests/simulator/mishaps/disks.hpp"
#include "tests/simulator/mishaps/migrations.hpp"
#include "tests/simulator/mishaps/wiretap.hpp"

namespace packmule::test::mishaps {

Stream stream_to(Member& at, const std::string& peer);
std::vector<Link> children_of(Member& parent);

/// The share of steps that each takes. The rest are writes and passes.
struct Odds {
  double backup = 0;
  double restore = 0;
  double migration = 0;
  double power_cut = 0;
  double verification = 0;
};

/// A fleet with its application, the things that may befall them, and the checks that hold all along.
class Story {
 public:
  Story(Fleet& its_fleet, const Depot::Habits& habits, const Odds& odds);
  Story(const Story&) = delete;
  Story& operator=(const Story&) = delete;
  ~Story();

  /// Writes, passes and mishaps in any order, with faults.
  void run(int steps);

  /// Now, or between the commits of a pass.
  void back_up(Member& at);
  /// One that no kill or write cuts into.
  void back_up_after_pass(Member& at);
  /// Puts back its database, its folder or both, from any of its backups.
  void restore(Member& at);
  /// The copy is the last member from now on.
  Member& copy(Member& original);
  bool is_held_as_clone(const Member& child) const;
  void free_clone(const Member& child);

  /// Ends the faults, lets the fleet recover, and checks the promises that hold after any mishap.
  void end();

  Fleet& fleet;
  Account account{fleet};
  Depot depot;
  Wiretap wiretap{fleet, depot};

 private:
  struct Past {
    std::deque<Backup> backups;
    std::set<size_t> abandoned;  ///< Backups that are newer than one which was restored.
    bool went_forward = false;   ///< To one of those.
  };

  void step();
  void take_backup(Member& at);
  void replace(Member& at, const std::function<void()>& mishap);
  void lose_slot(Member& at);
  void cut_power(Member& at);
  void verify(Member& at);
  void check_links(Member& at);

  Diary diary_;
  Odds odds_;
  Duration keep_;
  double writes_ = fleet.dice.pick<double>({0.3, 0.5, 0.65});
  Migrations migrations_{fleet, depot};
  std::optional<ForgetfulDisks> disks_;
  std::map<std::string, Past> pasts_;
  std::string copied_;
  bool is_intact_ = true;  // No site has been restored or copied.
};

}  // namespace packmule::test::mishaps
