#include "tests/simulator/fleet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "agent/founding.hpp"
#include "agent/inviting.hpp"
#include "agent/mending.hpp"
#include "agent/publishing.hpp"
#include "agent/work.hpp"
#include "delivery/collecting.hpp"
#include "delivery/outbox.hpp"
#include "delivery/sending.hpp"
#include "tests/simulator/commits.hpp"

namespace packmule::test {
namespace {

constexpr int most_rounds = 60;

std::vector<LinkId> links_of(Site& site) {
  std::vector<LinkId> ids;
  for (const Link& link : all_links(site.store().read())) ids.push_back(link.id);
  return ids;
}

}  // namespace

void trace(const std::string& line) {
  static const bool is_wanted = std::getenv("PACKMULE_TRACE") != nullptr;
  if (is_wanted) fmt::print("{}\n", line);
}

std::string Member::owner_list() const { return fmt::format("{}", fmt::join(owners, ", ")); }

Member& Fleet::add(const std::string& name) {
  if (is_mixed && dice.chance(postgres_share))
    return members.emplace_back(name, rented_.emplace_back().url());
  Member& member = members.emplace_back(name, scratch_ / (name + ".db"));
  member.sql("PRAGMA synchronous = OFF");
  if (dice.chance(0.8)) member.sql("PRAGMA journal_mode = WAL");
  if (dice.chance(0.5)) member.sql("PRAGMA recursive_triggers = ON");
  return member;
}

Member& Fleet::add_root(const std::function<std::string(Engine)>& schema) {
  Member& root = add("root");
  root.sql(schema(root.sql.engine()));
  init_site(scratch_ / root.name, SiteName(root.name), root.address, 16, world());
  root.site.emplace(scratch_ / root.name, world());
  return root;
}

void Fleet::publish(Member& at, Publication publication) {
  vet_publication(*at.site, publication, {});
  store_publication(*at.site, publication);
}

Member& Fleet::add_child(Member& parent, const std::string& name, const std::set<int>& owners,
                         const LinkSettings& settings) {
  Member& child = add(name);
  child.parent = &parent;
  child.owners = owners;
  tally.links.emplace(parent.sql.engine(), child.sql.engine());
  Invitation invitation{SiteName(name), {}, settings, parent.parent == nullptr ? 3U : 0U};
  for (const int owner : owners) invitation.subscriptions.push_back({"all", std::to_string(owner)});
  std::string ticket;
  invite_child(*parent.site, invitation, [&](const Ticket& made) { ticket = ticket_text(made); });
  join_site(scratch_ / name, read_ticket(ticket, clock.now()), child.address, world());
  child.site.emplace(scratch_ / name, world());
  return child;
}

Member& Fleet::anyone() { return members[static_cast<size_t>(dice.below(members.size()))]; }

void Fleet::draw_faults() {
  if (dice.chance(0.7))
    carrier.faults = {dice.pick<double>({0, 0.2, 0.4}), 0.1, dice.pick<double>({0.2, 0.5, 0.8}), 0.05};
  kills = dice.pick<double>({0, 0.01, 0.04});
}

void Fleet::failure(const Error& error) {
  const bool is_hold = error.advice().find("packmule skip") != std::string::npos;
  if (!is_hold) failures_.emplace_back(error.what());
}

bool Fleet::command(Member& at, const std::function<void()>& work) {
  bool survives = true;
  try {
    const CommitHook hook([&](Moment moment) {
      if (moment == Moment::after_database_commit && after_commit) after_commit(at);
      if (dice.chance(kills)) {
        if (moment == Moment::after_database_commit && at.sql.engine() == Engine::postgres)
          ++tally.kills_at_postgres_commits;
        throw Killed();
      }
      if (moment == Moment::after_database_commit && race) race(at);
    });
    work();
  } catch (const Killed&) {
    survives = false;
    ++tally.kills;
    at.site.reset();
    at.site.emplace(scratch_ / at.name, world());
  }
  expect(failures_.empty(),
         failures_.empty() ? "" : fmt::format("the agent at {} failed: {}", at.name, failures_.front()));
  return survives;
}

void Fleet::pass(Member& at) {
  clock.advance(std::chrono::minutes(1));
  carrier.serve(at.name);
  ++at.passes;
  const bool survives = command(at, [&] {
    collect(at.site->post(), carrier);
    Work(*at.site).run();
    if (dice.chance(0.3)) free_held_links(at);
    send(at.site->post(), carrier, links_of(*at.site), Occasion::pass);
  });
  for (const Link& link : all_links(at.site->store().read())) {
    const Stream stream = stream_of(at.site->store().read(), link.id);
    trace(fmt::format("{} {}: has made {} for {}, and applied {}", at.name,
                      survives ? "passed" : "was killed", stream.made.number.value, link.peer.text(),
                      stream.applied.number.value));
  }
  if (after_pass) after_pass(at, survives);
}

void Fleet::free_held_links(Member& at) {
  for (const Link& link : all_links(at.site->store().read())) {
    if (stream_of(at.site->store().read(), link.id).hold.empty()) continue;
    expect(link.leads_to_child(),
           at.name + " is held by its parent's batch: " + stream_of(at.site->store().read(), link.id).hold);
    skip_offenders(*at.site, link, false);
  }
}

void Fleet::round() {
  for (Member& member : members) pass(member);
}

bool Fleet::is_confirmed() {
  return std::ranges::all_of(members, [](Member& member) {
    return std::ranges::none_of(links_of(*member.site), [&](LinkId link) {
      return stream_of(member.site->store().read(), link).has_unconfirmed();
    });
  });
}

void Fleet::heal_and_drain() {
  carrier.faults = {};
  carrier.lag = 0;
  kills = 0;
  race = {};
  for (int rounds = 0;; ++rounds) {
    expect(rounds < most_rounds, "the fleet never falls silent");
    const size_t sent = carrier.sent;
    round();
    if (carrier.sent != sent) continue;
    if (carrier.is_empty() && is_confirmed()) return;
    clock.advance(
        std::chrono::hours(2));  // Half a message is put aside, and silence is probed, only in time.
  }
}

}  // namespace packmule::test
