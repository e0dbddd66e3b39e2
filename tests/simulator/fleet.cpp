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

/// Below what a ticket may say, so that small batches are cut too.
void limit_messages(Site& site, const std::string& peer, uint64_t size) {
  Link link = site.link_named(peer);
  link.settings.max_message_size = size;
  auto store = site.store().write();
  Links::put(store, link, link.id);
  store.commit();
}

}  // namespace

bool is_tracing() {
  static const bool is_wanted = std::getenv("PACKMULE_TRACE") != nullptr;
  return is_wanted;
}

void trace(const std::string& line) {
  if (is_tracing()) fmt::print("{}\n", line);
}

std::string batch_text(BatchNumber batch) {
  const Epoch epoch{epoch_of(batch)};
  return fmt::format("{}:{}", epoch.count, batch.value - epoch.start().number.value);
}

std::string Member::owner_list() const { return fmt::format("{}", fmt::join(owners, ", ")); }

Member& Fleet::add(const std::string& name) {
  if (is_mixed && dice.chance(postgres_share))
    return members.emplace_back(name, scratch_ / name, rented_.emplace_back().url());
  Member& member = members.emplace_back(name, scratch_ / name, scratch_ / (name + ".db"));
  member.pragmas = "PRAGMA synchronous = OFF;";
  if (dice.chance(0.8)) member.pragmas += "PRAGMA journal_mode = WAL;";
  if (dice.chance(0.5)) member.pragmas += "PRAGMA recursive_triggers = ON;";
  member.sql(member.pragmas);
  return member;
}

Member& Fleet::add_namesake(const Member& original) {
  const auto folder = scratch_ / (original.name + "-copy");
  const bool is_sqlite = original.sql.engine() == Engine::sqlite;
  Member& copy = members.emplace_back(original.name, folder,
                                      is_sqlite ? folder.string() + ".db" : rented_.emplace_back().url());
  copy.pragmas = original.pragmas;
  copy.parent = original.parent;
  copy.owners = original.owners;
  std::filesystem::create_directories(queue_folder_in(folder));
  write_site_file(folder, copy.address);
  stop(copy);
  return copy;
}

void Fleet::stop(Member& member) {
  member.site.reset();
  member.sql = Sql(":memory:");
}

void Fleet::start(Member& member) {
  member.sql = Sql(member.address);
  if (!member.pragmas.empty()) member.sql(member.pragmas);
  member.site.emplace(member.folder, world());
}

Member& Fleet::add_root(const std::function<std::string(Engine)>& schema) {
  Member& root = add("root");
  root.sql(schema(root.sql.engine()));
  init_site(root.folder, SiteName(root.name), root.address, 16, world());
  root.site.emplace(root.folder, world());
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
  invitation.settings.max_message_size = std::max(settings.max_message_size, smallest_size_limit);
  for (const int owner : owners) invitation.subscriptions.push_back({"all", std::to_string(owner)});
  if (owners.empty()) invitation.subscriptions.push_back({"all"});
  std::string ticket;
  invite_child(*parent.site, invitation, [&](const Ticket& made) { ticket = ticket_text(made); });
  join_site(child.folder, read_ticket(ticket, clock.now()), child.address, world());
  child.site.emplace(child.folder, world());
  limit_messages(*parent.site, name, settings.max_message_size);
  limit_messages(*child.site, parent.name, settings.max_message_size);
  return child;
}

Member& Fleet::anyone() { return members[static_cast<size_t>(dice.below(members.size()))]; }

void Fleet::draw_faults() {
  if (dice.chance(0.7))
    carrier.faults = {dice.pick<double>({0, 0.2, 0.4}), 0.1, dice.pick<double>({0.2, 0.5, 0.8}), 0.05};
  kills = dice.pick<double>({0, 0.01, 0.04});
}

void Fleet::failure(const Error& error) {
  const bool is_hold = error.advice().contains("packmule skip");
  trace(std::string("  failure: ") + error.what());
  if (!is_hold) failures_.emplace_back(error.what());
}

bool Fleet::command(Member& at, const std::function<void()>& work) {
  bool survives = true;
  try {
    const CommitHook hook([&](Moment moment) {
      if (moment == Moment::after_database_commit && after_commit) after_commit(at);
      if (moment != Moment::before_commit && after_any_commit) after_any_commit(at);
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
    at.site.emplace(at.folder, world());
  }
  expect(failures_.empty(),
         failures_.empty() ? "" : fmt::format("the agent at {} failed: {}", at.name, failures_.front()));
  return survives;
}

void Fleet::pass(Member& at) {
  clock.advance(std::chrono::minutes(1));
  carrier.serve(at.name);
  passing = &at;
  ++at.passes;
  const bool survives = command(at, [&] {
    collect(at.site->post(), carrier);
    Work(*at.site).run();
    if (skips_holds && dice.chance(0.3)) free_held_links(at);
    send(at.site->post(), carrier, links_of(*at.site), Occasion::pass);
  });
  for (const Link& link : all_links(at.site->store().read())) {
    const Stream stream = stream_of(at.site->store().read(), link.id);
    trace(fmt::format("{} {}: has made {} for {}, and applied {}", at.folder.filename().string(),
                      survives ? "passed" : "was killed", batch_text(stream.made.number), link.peer.text(),
                      batch_text(stream.applied.number)));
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

void Fleet::heal() {
  carrier.faults = {};
  carrier.lag = 0;
  kills = 0;
  race = {};
}

void Fleet::heal_and_drain() {
  heal();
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
