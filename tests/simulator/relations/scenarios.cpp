#include "tests/simulator/relations/scenarios.hpp"

#include "tests/simulator/relations/outcome.hpp"
#include "tests/simulator/relations/watch.hpp"

namespace packmule::test::related {
namespace {

struct Story {
  explicit Story(Fleet& its_fleet) : fleet(its_fleet) {}

  /// Writes, passes and live changes in any order, with faults. Then all is drained and checked.
  void run(double live_changes) {
    Dice& dice = fleet.dice;
    fleet.draw_faults();
    fleet.race = [this, races = dice.pick<double>({0, 0.1, 0.3})](Member& at) {
      if (fleet.dice.chance(races)) firm.write(at, manners[&at]);
    };
    std::vector<Member*> writers;
    for (Member& member : fleet.members) {
      if (manners[&member] != Manners::idle) writers.push_back(&member);
    }
    const double writes = dice.pick<double>({0.4, 0.6, 0.75});
    for (int steps = dice.pick<int>({20, 40, 80}); steps > 0; --steps) {
      if (dice.chance(live_changes)) {
        watch.change_something();
      } else if (dice.chance(writes)) {
        Member& writer = *dice.pick(writers);
        firm.write(writer, manners[&writer]);
      } else {
        fleet.pass(fleet.anyone());
      }
    }
    fleet.heal_and_drain();
    watch.check_all_was_heard();
    check_outcome(fleet, firm, watch.management(), first_stock);
  }

  /// The root's children that have none.
  std::vector<Member*> shops() const {
    auto children = watch.management().children_of(fleet.root());
    std::erase_if(children, [&](Member* child) { return !watch.management().children_of(*child).empty(); });
    return children;
  }

  Fleet& fleet;
  Firm firm{fleet};
  Stock first_stock = stock_at(fleet.root());
  Watch watch{fleet, firm};
  std::map<const Member*, Manners> manners = {{&fleet.root(), Manners::moving}};
};

void everybody_writes(Story& story) {
  Dice& dice = story.fleet.dice;
  story.firm.deletes = dice.chance(0.7);
  for (const Member& member : story.fleet.members) {
    story.manners.try_emplace(&member, dice.pick<Manners>({Manners::idle, Manners::polite, Manners::moving,
                                                           Manners::moving, Manners::trespassing}));
  }
  story.run(dice.pick<double>({0, 0.05, 0.15}));
}

void only_the_root_writes(Story& story) { story.run(0.15); }

/// What a child writes to its own rows is accepted, wherever they have gone since.
void rows_move_under_children(Story& story) {
  story.firm.deletes = false;
  for (const Member* shop : story.shops()) story.manners[shop] = Manners::polite;
  story.run(0.1);
  for (Member* shop : story.shops()) check_nothing_was_refused(*shop);
}

/// Whatever it writes, it gains no row but those that it made, and changes none but its own.
void one_child_trespasses(Story& story) {
  Member& child = story.fleet.members[1];
  Member& root = story.fleet.root();
  const Entitlement& entitlement = story.watch.management().entitlement(child);
  Stock others = story.first_stock;
  for (const auto& [row, note] : stock_owed(root, entitlement)) others.erase(row);
  const auto read_others = [&] {
    Lines rows;
    for (const auto& [row, note] : others) {
      for (const auto& line :
           root.sql.rows("SELECT * FROM " + row.table + " WHERE id = " + std::to_string(row.id)))
        rows.push_back(row.table + " " + line);
    }
    return rows;
  };
  const Lines before = read_others();
  story.manners = {{&child, Manners::trespassing}};
  story.run(0);
  for (const auto& [row, note] : stock_owed(root, entitlement))
    expect(!others.contains(row), child.name + " has helped itself to " + row.text());
  expect_same(read_others(), before, child.name + " changed what is not its own at the root");
}

}  // namespace

void simulate(Fleet& fleet, uint64_t seed) {
  fleet.postgres_share = 0.5;
  Story story(fleet);
  switch (seed % 6) {
    case 0: return only_the_root_writes(story);
    case 1: return rows_move_under_children(story);
    case 2: return one_child_trespasses(story);
    default: return everybody_writes(story);
  }
}

}  // namespace packmule::test::related
