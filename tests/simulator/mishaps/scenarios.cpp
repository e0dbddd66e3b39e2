#include "tests/simulator/mishaps/scenarios.hpp"

#include <algorithm>

#include "tests/simulator/mishaps/outcome.hpp"
#include "tests/simulator/mishaps/story.hpp"

namespace packmule::test::mishaps {
namespace {

constexpr int most_rounds_to_heal = 8;
constexpr int most_rounds_to_hold = 12;

/// A pass takes a minute.
Duration draw_keep(Dice& dice) {
  return dice.chance(0.7) ? std::chrono::days(30) : Duration(dice.pick<int>({0, 300, 1200}));
}

double sometimes(Dice& dice, double share) { return dice.chance(0.3) ? share : 0; }
int draw_steps(Dice& dice) { return dice.pick<int>({3, 8, 15, 30}); }

void power_fails(Fleet& fleet) {
  const bool has_sole_writers = fleet.dice.chance(0.5);
  Story story(fleet, {has_sole_writers, draw_keep(fleet.dice)}, {.power_cut = 0.1, .verification = 0.06});
  story.run(3 * draw_steps(fleet.dice));
  story.end();
  if (has_sole_writers) story.account.check_all_stands();
}

void sites_are_upgraded(Fleet& fleet) {
  Dice& dice = fleet.dice;
  Story story(fleet, {.keep = draw_keep(dice)},
              {.migration = 0.15, .power_cut = sometimes(dice, 0.05), .verification = sometimes(dice, 0.06)});
  story.run(3 * draw_steps(dice));
  story.end();
}

/// It may have two backups, for a database and a folder from different moments. With `spares_rows`, no row is
/// written both in the time that is lost and after it. A write that a backup holds unscanned would be both.
void restore_once(Story& story, Member& victim, bool spares_rows) {
  Dice& dice = story.fleet.dice;
  story.run(draw_steps(dice));
  story.depot.written.clear();
  for (int backups = 1 + dice.below(2); backups > 0; --backups) {
    spares_rows ? story.back_up_after_pass(victim) : story.back_up(victim);
    story.run(draw_steps(dice));
  }
  story.restore(victim);
  if (spares_rows) story.depot.spared = story.depot.written;
  story.run(draw_steps(dice));
}

/// Where no row is contested, recovery is quick and exact.
void one_restore_meets_no_rival(Fleet& fleet) {
  Story story(fleet, {.has_sole_writers = true}, {});
  Member& victim = fleet.anyone();
  // A site that goes back between two others cannot tell whose increments a sum holds. A middle site then
  // leaves a child's whole row to the conflict log, since its own parent may have the sum.
  const size_t children = children_of(victim).size();
  const bool is_middle = victim.parent != nullptr && children > 0;
  if (children > 1 && !is_middle) story.depot.stop_increments();
  restore_once(story, victim, true);
  trace("THE ROUNDS BEGIN");
  fleet.heal();
  fleet.clock.advance(std::chrono::days(1));
  for (int round = 0; round < most_rounds_to_heal; ++round) fleet.round();
  try {
    check_convergence(fleet, story.depot);
  } catch (const Broken& late) {
    story.end();
    throw Broken(std::string("recovery is slow: ") + late.what());
  }
  story.end();
  if (victim.sql.engine() == Engine::sqlite && !is_middle) story.account.check_all_stands();
}

void one_site_is_restored(Fleet& fleet) {
  Dice& dice = fleet.dice;
  Story story(fleet, {.keep = draw_keep(dice)}, {.verification = sometimes(dice, 0.04)});
  restore_once(story, fleet.anyone(), false);
  story.end();
}

void anything_happens(Fleet& fleet) {
  Dice& dice = fleet.dice;
  Story story(fleet, {.keep = draw_keep(dice)},
              {.backup = 0.08,
               .restore = dice.pick<double>({0.04, 0.1}),
               .migration = sometimes(dice, 0.06),
               .power_cut = sometimes(dice, 0.04),
               .verification = sometimes(dice, 0.04)});
  for (Member& member : fleet.members) {
    if (dice.chance(0.5)) story.back_up(member);
  }
  story.run(4 * draw_steps(dice));
  story.end();
}

/// The two copies take from one box, in a fixed order or by chance.
void write_until_held(Story& story, Member& original, Member& copy) {
  Fleet& fleet = story.fleet;
  const bool is_shuffled = fleet.dice.chance(0.5);
  fleet.heal();
  for (int round = 0; !story.is_held_as_clone(original); ++round) {
    expect(round < most_rounds_to_hold, "two sites go on under the name " + original.name);
    const bool is_swapped = is_shuffled && fleet.dice.chance(0.5);
    for (Member* each : {is_swapped ? &copy : &original, is_swapped ? &original : &copy}) {
      story.depot.write(*each);
      fleet.pass(*each);
    }
    fleet.pass(*original.parent);
    fleet.clock.advance(std::chrono::minutes(15));
  }
  ++fleet.tally.clones;
}

void stop_one_copy(Story& story, Member& original, Member& copy) {
  Fleet& fleet = story.fleet;
  const bool stops_original = fleet.dice.chance(0.5);
  trace(stops_original ? "THE ORIGINAL STOPS" : "THE COPY STOPS");
  story.account.lose_site(stops_original ? original : copy, story.wiretap.sent_up(), [&] {
    if (stops_original) {
      Fleet::stop(original);
      Fleet::stop(copy);
      original.folder = copy.folder;
      original.address = copy.address;
      fleet.start(original);
    }
    fleet.members.pop_back();
  });
}

void a_child_is_copied(Fleet& fleet) {
  Dice& dice = fleet.dice;
  Story story(fleet, {}, {});  // A copy's batch that has the number of a forgotten one passes for a repeat.
  story.run(draw_steps(dice));
  Member& original = fleet.members.back();
  Member& copy = story.copy(original);
  story.run(draw_steps(dice));
  write_until_held(story, original, copy);
  story.run(dice.below(8));
  stop_one_copy(story, original, copy);
  story.free_clone(original);
  story.run(dice.below(8));
  story.end();
}

}  // namespace

void simulate(Fleet& fleet, uint64_t seed) {
  fleet.postgres_share = 0.5;
  switch (seed % 8) {
    case 0: return power_fails(fleet);
    case 1: return sites_are_upgraded(fleet);
    case 2:
    case 3: return one_restore_meets_no_rival(fleet);
    case 4: return one_site_is_restored(fleet);
    case 5: return a_child_is_copied(fleet);
    default: return anything_happens(fleet);
  }
}

}  // namespace packmule::test::mishaps
