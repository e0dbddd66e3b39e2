#include "tests/simulator/relations/management.hpp"

#include "agent/publishing.hpp"
#include "agent/subscribing.hpp"
#include "tests/simulator/trees.hpp"

namespace packmule::test::related {

Management::Management(Fleet& fleet) : fleet_(fleet), dice_(fleet.dice) {
  const auto tree = draw_tree(dice_);
  has_tiers_ = std::ranges::any_of(tree, [](const Branch& branch) { return branch.parent > 0; });
  for (const Branch& branch : tree) {
    Member& parent = fleet.members[branch.parent];
    if (!plans_.contains(&parent)) publish_first(parent, has_tiers_ && parent.parent == nullptr);
    const LinkSettings settings{.max_message_size = dice_.pick<uint64_t>({600, 2000, 100'000}),
                                .keep = Duration(0),
                                .on_error = dice_.pick<OnError>({OnError::hold, OnError::skip})};
    Member& child = fleet.add_child(parent, branch.name, branch.owners, settings);
    const bool has_large = dice_.chance(0.3);
    if (has_large) subscribe(*parent.site, parent.site->link_named(child.name), {"large"});
    entitlements_[&child] = {{plans_.at(&parent), branch.owners, has_large}};
    fleet.pass(parent);
    fleet.pass(child);
  }
  trace_entitlements();
}

void Management::publish_first(Member& parent, bool keeps_tables) {
  const bool is_root = parent.parent == nullptr;
  Plan& plan = plans_[&parent] = {.hands_followers_over = dice_.chance(0.4), .names_joins = !is_root};
  for (int i = 0; i < 3; ++i) plan.change(dice_, is_root, keeps_tables);
  fleet_.publish(parent, plan.sales());
  fleet_.publish(parent, plan.large());
}

std::vector<Member*> Management::children_of(const Member& parent) const {
  std::vector<Member*> children;
  for (Member& member : fleet_.members) {
    if (member.parent == &parent) children.push_back(&member);
  }
  return children;
}

void Management::trace_entitlements() const {
  for (const Member& member : fleet_.members) {
    if (member.parent != nullptr) trace(member.name + " is owed " + entitlement(member).text());
  }
}

void Management::note_scan(const Member& parent) {
  for (const Member* child : children_of(parent)) {
    auto& all = entitlements_.at(child);
    all.erase(all.begin(), all.end() - 1);
  }
}

Member& Management::change_something() {
  Member& child = fleet_.members[1 + static_cast<size_t>(dice_.below(fleet_.members.size() - 1))];
  dice_.chance(0.5) ? republish(*child.parent) : toggle_subscription(child);
  trace_entitlements();
  return *child.parent;
}

bool Management::run(Member& parent, const std::function<void()>& command) {
  const double kills = std::exchange(fleet_.kills, dice_.pick<double>({0, 0.15}));
  const bool survives = fleet_.command(parent, command);
  fleet_.kills = kills;
  ++fleet_.tally.live_changes;
  if (!survives) ++fleet_.tally.killed_live_changes;
  return survives;
}

void Management::republish(Member& parent) {
  Site& site = *parent.site;
  Plan plan = plans_.at(&parent);
  plan.change(dice_, parent.parent == nullptr, has_tiers_ && parent.parent == nullptr);
  Publication publication = plan.sales();
  vet_publication(site, publication, {});
  for (const Member* child : children_of(parent)) {
    Entitlement next = entitlement(*child);
    next.plan = plan;
    entitlements_.at(child).push_back(next);
  }
  // A command that was killed has done all or nothing, and only the site can tell which.
  const bool survived = run(parent, [&] { store_publication(site, publication); });
  auto stored = Publications::get(parent.site->store().read(), publication.name).value().tables;
  for (PublishedTable& table : stored) table.shown = table.hidden = {};  // The site adds these.
  if (survived || stored == publication.tables) {
    plans_.at(&parent) = plan;
    return;
  }
  for (const Member* child : children_of(parent)) entitlements_.at(child).pop_back();
}

void Management::toggle_subscription(Member& child) {
  Member& parent = *child.parent;
  Entitlement next = entitlement(child);
  const int rep = dice_.below(3);
  const bool is_large = dice_.chance(0.25);
  const bool adds = is_large ? (next.has_large = !next.has_large) : next.reps.insert(rep).second;
  if (!is_large && !adds) next.reps.erase(rep);
  if (next.reps.empty() && plans_.contains(&child)) return;  // It would lose tables that it publishes.
  const Subscription subscription =
      is_large ? Subscription{"large"} : Subscription{"all", std::to_string(rep)};
  const Link link = parent.site->link_named(child.name);
  entitlements_.at(&child).push_back(next);
  if (run(parent, [&] { (adds ? subscribe : unsubscribe)(*parent.site, link, subscription); })) return;
  const auto held = Subscriptions::get(parent.site->store().read(), link.id).value();
  if ((std::ranges::count(held, subscription) > 0) != adds) entitlements_.at(&child).pop_back();
}

}  // namespace packmule::test::related
