#include "tests/simulator/mishaps/story.hpp"

#include <fmt/format.h>

#include "agent/mending.hpp"
#include "agent/status.hpp"
#include "agent/verifying.hpp"
#include "delivery/stream.hpp"
#include "tests/simulator/mishaps/outcome.hpp"

namespace packmule::test::mishaps {

Stream stream_to(Member& at, const std::string& peer) {
  const LinkId link = at.site->link_named(peer).id;
  return stream_of(at.site->store().read(), link);
}

std::vector<Link> children_of(Member& parent) {
  auto links = all_links(parent.site->store().read());
  std::erase_if(links, [](const Link& link) { return !link.leads_to_child(); });
  return links;
}

Story::Story(Fleet& its_fleet, const Depot::Habits& habits, const Odds& odds)
    : fleet(its_fleet), depot(fleet, account, habits), odds_(odds), keep_(habits.keep) {
  Dice& dice = fleet.dice;
  if (dice.chance(0.7)) fleet.heal_and_drain();
  if (odds.power_cut > 0) disks_.emplace(fleet);
  fleet.skips_holds = false;
  fleet.carrier.tap = [this](const std::string& to, Bytes message) { wiretap.hear(to, message); };
  fleet.after_commit = [this](Member& at) { account.look(at); };
  fleet.after_pass = [this](Member& at, bool survived) {
    diary_.note(at);
    if (survived) {
      account.note_pass(at);
      migrations_.note_pass(at);
    }
    check_links(at);
    if (!survived && disks_ && fleet.dice.chance(0.7)) cut_power(at);
  };
  fleet.race = [this, races = dice.pick<double>({0, 0, 0.1, 0.3})](Member& at) {
    if (fleet.dice.chance(races)) depot.write(at);
  };
  fleet.draw_faults();
}

Story::~Story() {
  fleet.heal();
  fleet.carrier.tap = {};
  fleet.after_commit = fleet.after_any_commit = {};
  fleet.after_pass = {};
}

void Story::run(int steps) {
  for (; steps > 0; --steps) step();
}

void Story::step() {
  Dice& dice = fleet.dice;
  Member& at = fleet.anyone();
  if (dice.chance(odds_.backup)) return back_up(at);
  if (dice.chance(odds_.restore)) return restore(at);
  if (dice.chance(odds_.migration)) return migrations_.step(at);
  if (dice.chance(odds_.power_cut)) return cut_power(at);
  if (dice.chance(odds_.verification)) return verify(at);
  dice.chance(writes_) ? depot.write(at) : fleet.pass(at);
}

void Story::take_backup(Member& at) {
  auto& backups = pasts_[at.name].backups;
  trace(fmt::format("{} takes BACKUP {}", at.name, backups.size()));
  backups.emplace_back(fleet, account, at);
}

void Story::back_up(Member& at) {
  if (at.sql.engine() == Engine::postgres || fleet.dice.chance(0.5)) return take_backup(at);
  int commits_left = 1 + fleet.dice.below(8);
  fleet.after_any_commit = [&](Member&) {
    if (--commits_left == 0) take_backup(at);
  };
  fleet.pass(at);
  fleet.after_any_commit = {};
  if (commits_left > 0) take_backup(at);
}

void Story::back_up_after_pass(Member& at) {
  const auto race = std::exchange(fleet.race, {});
  const double kills = std::exchange(fleet.kills, 0);
  fleet.pass(at);
  fleet.race = race;
  fleet.kills = kills;
  take_backup(at);
}

void Story::replace(Member& at, const std::function<void()>& mishap) {
  is_intact_ = false;
  ++fleet.tally.restores;
  account.restore(at, [&] {
    Fleet::stop(at);
    mishap();
    if (disks_) ForgetfulDisks::sync(at);
    fleet.start(at);
  });
  diary_.note(at);
  migrations_.note_return(at);
}

void Story::lose_slot(Member& at) {
  trace(at.name + " LOSES ITS SLOT");
  replace(at, [&] {
    Sql(at.address)
        .rows(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = "
            "current_database()");
  });
}

void Story::restore(Member& at) {
  Dice& dice = fleet.dice;
  if (at.sql.engine() == Engine::postgres && dice.chance(0.2)) return lose_slot(at);
  Past& past = pasts_[at.name];
  if (past.backups.empty()) return;
  const auto any = [&] { return static_cast<size_t>(dice.below(past.backups.size())); };
  const auto what = dice.pick<std::string>({"database", "folder", "both", "both"});
  const size_t database = any();
  const size_t folder = dice.chance(0.6) ? database : any();
  trace(fmt::format("{} RESTORES {}: database {}, folder {}", at.name, what, database, folder));
  replace(at, [&] {
    if (what != "folder") past.backups[database].restore_database(at);
    if (what != "database") past.backups[folder].restore_folder(at);
  });
  if (what == "database") return;
  past.went_forward = past.went_forward || past.abandoned.contains(folder);
  for (size_t newer = folder + 1; newer < past.backups.size(); ++newer) past.abandoned.insert(newer);
}

Member& Story::copy(Member& original) {
  trace(original.name + " IS COPIED");
  is_intact_ = false;
  copied_ = original.name;
  const Backup backup(fleet, account, original);
  Member& copy = fleet.add_namesake(original);
  backup.restore_database(copy);
  backup.restore_folder(copy);
  fleet.start(copy);
  return copy;
}

void Story::cut_power(Member& at) {
  if (at.sql.engine() != Engine::sqlite) return;
  trace(at.name + " has a POWER CUT");
  ++fleet.tally.power_cuts;
  account.cut_power(at, [&] { disks_->cut_power(at); });
  migrations_.note_return(at);
}

void Story::verify(Member& at) {
  const bool repairs = fleet.dice.chance(0.3);
  const auto children = children_of(at);
  if (children.empty()) return;
  trace(at.name + (repairs ? " asks for a REPAIR" : " asks for a VERIFICATION"));
  fleet.command(at, [&] { request_verification(*at.site, children, repairs); });
}

bool Story::is_held_as_clone(const Member& child) const {
  return stream_to(*child.parent, child.name).has_clone;
}

void Story::check_links(Member& at) {
  for (const Link& link : all_links(at.site->store().read())) {
    const auto& peer = link.peer.text();
    const Stream stream = stream_to(at, peer);
    expect(stream.hold.empty(), fmt::format("{} holds its link to {}: {}", at.name, peer, stream.hold));
    expect(!is_intact_ || stream.epoch.count == 0, at.name + " opens an epoch, though nothing was restored");
    if (!stream.has_clone || peer == copied_) continue;
    expect(pasts_[peer].went_forward, peer + " is taken for a clone");
    free_clone(*std::ranges::find(fleet.members, peer, &Member::name));
  }
  if (!is_intact_ || odds_.verification == 0) return;
  for (const LinkStatus& each : status_of(*at.site).links)
    expect(each.differing.value_or(0) == 0,
           "a verification finds drift where there is none, at " + each.link.peer.text());
}

void Story::free_clone(const Member& child) {
  trace(child.name + " IS FREED");
  Member& parent = *child.parent;
  while (is_held_as_clone(child))
    fleet.command(parent, [&] { skip_offenders(*parent.site, parent.site->link_named(child.name), false); });
}

void Story::end() {
  trace("THE FAULTS END");
  fleet.heal();
  if (odds_.migration > 0) {
    fleet.round();
    migrations_.finish();
  }
  fleet.clock.advance(
      std::chrono::days(1));  // A database and a folder that went back together show only on contact.
  fleet.heal_and_drain();
  check_convergence(fleet, depot);
  account.check_nothing_is_lost();
  fleet.tally.epochs += count_epochs(fleet);
  if (fleet.dice.chance(0.3)) check_verification_finds_nothing(fleet);
  check_shelves_empty(fleet, keep_);
  check_convergence(fleet, depot);
  account.check_nothing_is_lost();
}

}  // namespace packmule::test::mishaps
