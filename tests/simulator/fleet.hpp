// A whole fleet in one process: the real agent, on real databases and LMDB, with time, chance and the carrier
// drawn from one seed.
#pragma once

#include <deque>
#include <set>

#include "agent/site.hpp"
#include "model/text.hpp"
#include "publications/publication.hpp"
#include "tests/simulator/carrier.hpp"
#include "tests/simulator/rented_database.hpp"
#include "tests/simulator/tally.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sql.hpp"

namespace packmule::test {

/// A promise was broken.
class Broken : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const std::string& promise) {
  if (!holds) throw Broken(promise);
}

inline void expect_same(const Lines& found, const Lines& owed, const std::string& what) {
  expect(found == owed, what + ": has [" + join(found, "; ") + "] and is owed [" + join(owed, "; ") + "]");
}

/// Tells the history as it happens, if PACKMULE_TRACE is set.
void trace(const std::string& line);
bool is_tracing();
/// "2:5" for the fifth of the second epoch.
std::string batch_text(BatchNumber batch);

/// One site, and its application.
struct Member {
  Member(std::string site, std::filesystem::path its_folder, const std::string& database)
      : name(std::move(site)), folder(std::move(its_folder)), address(database), sql(database) {}

  std::string name;
  std::filesystem::path folder;
  std::string address;
  std::string pragmas;  ///< For each new connection of the application's to SQLite.
  Member* parent = nullptr;
  std::set<int> owners;  ///< The subscribe-by values that it is owed, if the publication has any.
  Sql sql;
  std::optional<Site> site;
  size_t passes = 0;

  /// "0, 1"
  std::string owner_list() const;
};

class Fleet : private Report {
  Scratch scratch_{Scratch::in_memory()};  // These two come first, so that they go last.
  std::deque<RentedDatabase> rented_;

 public:
  Fleet(uint64_t seed, bool mixed, Tally& counts)
      : is_mixed(mixed), tally(counts), dice(seed), carrier(dice) {}

  Member& add_root(const std::function<std::string(Engine)>& schema);
  void publish(Member& at, Publication publication);
  /// It subscribes to each of its owners, and has no tables until passes bring them.
  Member& add_child(Member& parent, const std::string& name, const std::set<int>& owners,
                    const LinkSettings& settings);
  /// A second member of this name, which is stopped, and has an empty folder and database.
  Member& add_namesake(const Member& original);

  /// Ends its agent and its application, so that nothing has its folder or its database open.
  static void stop(Member& member);
  void start(Member& member);

  /// The agent may be killed at each durable step, and `race` may write after each commit to the database.
  /// Returns whether it came to its end.
  bool command(Member& at, const std::function<void()>& work);
  void pass(Member& at);
  void round();
  /// From now on the carrier is sound, and there are no kills and no races.
  void heal();
  /// Then goes on until every batch is confirmed and the fleet is silent.
  void heal_and_drain();

  Member& root() { return members.front(); }
  Member& anyone();
  /// Of the carrier, and kills.
  void draw_faults();

  const bool is_mixed;  ///< Each site's engine is drawn.
  Tally& tally;
  Dice dice;
  ManualClock clock;
  Carrier carrier;
  std::deque<Member> members;
  Member* passing = nullptr;     ///< Whose pass it is, or was last.
  double postgres_share = 0.65;  ///< Of the sites of a mixed fleet.
  double kills = 0;
  bool skips_holds = true;  ///< Now and then, after a pass's work.
  std::function<void(Member&)> race;
  std::function<void(Member&)> after_commit;      ///< Of an agent's, to its database. It comes before `race`.
  std::function<void(Member&)> after_any_commit;  ///< To its queue too.
  std::function<void(Member&, bool survived)> after_pass;

 private:
  void failure(const Error& error) override;
  void warning(const Error& error) override { trace(std::string("  warning: ") + error.what()); }
  void progress(const std::string&) override {}

  World world() { return {clock, dice, *this}; }
  Member& add(const std::string& name);
  void free_held_links(Member& at);
  bool is_confirmed();

  std::vector<std::string> failures_;
};

}  // namespace packmule::test
