#include "tests/simulator/scenarios.hpp"

#include "tests/simulator/mishaps/scenarios.hpp"
#include "tests/simulator/promises.hpp"
#include "tests/simulator/relations/scenarios.hpp"

namespace packmule::test {
namespace {

/// Writes and passes in any order, with faults. `writer` chooses who writes.
void run_wild(Fleet& fleet, Business& business, const std::function<Member&()>& writer, int steps) {
  Dice& dice = fleet.dice;
  fleet.draw_faults();
  const double races = dice.pick<double>({0, 0.2, 0.5});
  fleet.race = [&dice, &business, writer, races](Member& at) {
    if (dice.chance(races) && &writer() == &at) business.write(at);
  };
  const double writes = dice.pick<double>({0.3, 0.5, 0.7});
  for (int step = 0; step < steps; ++step) {
    if (dice.chance(writes)) {
      business.write(writer());
    } else {
      fleet.pass(fleet.anyone());
    }
  }
  business.end_long_transactions();
}

void everybody_writes(Fleet& fleet) {
  auto habits = Business::draw_habits(fleet.dice);
  habits.truncates = fleet.is_mixed && fleet.dice.chance(0.4);
  Business business(fleet, habits);
  watch(fleet);
  run_wild(fleet, business, [&]() -> Member& { return fleet.anyone(); }, fleet.dice.pick<int>({20, 40, 80}));
  fleet.heal_and_drain();
  check_outcome(fleet, business);
}

/// No change returns to where it came from, and with one writer nothing conflicts.
void one_site_writes(Fleet& fleet) {
  const bool is_root = fleet.dice.chance(0.5);
  Business business(fleet, is_root ? Business::Habits{.keys = 3,
                                                      .deletes = true,
                                                      .moves = true,
                                                      .collides = true,
                                                      .refers = true,
                                                      .truncates = true}
                                   : Business::Habits{.keys = 2});
  Member& writer = is_root ? fleet.root() : fleet.members.back();
  fleet.heal_and_drain();
  watch(fleet);
  run_wild(fleet, business, [&]() -> Member& { return writer; }, 40);
  fleet.heal_and_drain();
  check_outcome(fleet, business);
  expect(count_conflicts(fleet) == 0, "a lone writer meets a conflict");
  for (Member& member : fleet.members) {
    if (is_root && member.parent != nullptr)
      expect(!batches_made(member, *member.parent), "a change loops back up from " + member.name);
  }
  if (!is_root)
    expect(batches_made(*writer.parent, writer) == BatchNumber{1},
           "a change loops back down to " + writer.name);
}

/// A site that edits one row every round, over a slow link, must come to be left in peace with it.
void one_row_is_hot(Fleet& fleet) {
  constexpr int rounds = 44;
  constexpr int calm_rounds = 10;
  constexpr size_t most_staleness = 14;
  Business business(fleet, {});
  Member& hot = fleet.members[1].name == "m" ? fleet.members[2] : fleet.members[1];
  run_wild(fleet, business, [&]() -> Member& { return fleet.anyone(); }, 20);
  fleet.kills = 0;
  fleet.carrier.faults = {};
  fleet.carrier.lag = fleet.dice.below(3);
  int last_edit = 0;
  bool is_calm = false;
  const auto edit = [&] {
    expect(!is_calm || hot.sql.number("SELECT a FROM item WHERE id = 0") == last_edit,
           "an edit of the hot row is undone");
    last_edit = business.edit(hot, 0, "a");
  };
  fleet.race = [&, races = fleet.dice.pick<double>({0, 0.3})](Member& at) {
    if (&at == &hot && fleet.dice.chance(races)) edit();
  };
  std::vector<int> roots_edits;
  size_t conflicts = 0;
  for (int round = 0; round < rounds; ++round) {
    if (round == rounds - calm_rounds) conflicts = count_conflicts(fleet);
    is_calm = round >= rounds - calm_rounds;
    roots_edits.push_back(business.edit(fleet.root(), 0, "b"));
    edit();
    fleet.round();
  }
  expect(count_conflicts(fleet) == conflicts, "the hot row never stops losing conflicts");
  expect(
      hot.sql.number("SELECT coalesce(b, 0) FROM item WHERE id = 0") >= roots_edits[rounds - most_staleness],
      "the hot row's other columns starve");
  fleet.heal_and_drain();
  check_outcome(fleet, business);
  expect(fleet.root().sql.number("SELECT a FROM item WHERE id = 0") == last_edit,
         "the hot row's last edit is lost");
}

}  // namespace

std::string simulate(uint64_t seed, Tally& tally) {
  try {
    Fleet fleet(seed, seed >= first_mixed_seed, tally);
    const uint64_t place = seed - (fleet.is_mixed ? first_mixed_seed - 1 : 0);
    if (place >= first_mishap_seed) {
      mishaps::simulate(fleet, seed);
    } else if (place >= first_related_seed) {
      related::simulate(fleet, seed);
    } else {
      (seed % 16 == 0 ? one_row_is_hot : seed % 8 == 1 ? one_site_writes : everybody_writes)(fleet);
    }
    tally.messages += fleet.carrier.sent;
    tally.conflicts += count_conflicts(fleet);
    return {};
  } catch (const std::exception& broken) {
    return broken.what();
  }
}

}  // namespace packmule::test
