// The administrators of a fleet: they draw its tree and its publications, and change them while it runs.
#pragma once

#include "tests/simulator/relations/stock.hpp"

namespace packmule::test::related {

class Management {
 public:
  /// Grows a tree below the fleet's root, and lets its first loads arrive.
  explicit Management(Fleet& fleet);

  /// Subscribes a child, unsubscribes it, or has its parent publish another plan. Any may be killed half-way.
  /// Returns the parent.
  Member& change_something();
  /// A whole scan has passed at this site, so nothing can be sent by an earlier entitlement any more.
  void note_scan(const Member& parent);

  const Entitlement& entitlement(const Member& child) const { return entitlements_.at(&child).back(); }
  /// Also those that the parent's next scan may still go by.
  const std::vector<Entitlement>& entitlements(const Member& child) const { return entitlements_.at(&child); }
  std::vector<Member*> children_of(const Member& parent) const;

 private:
  void publish_first(Member& parent, bool keeps_tables);
  void republish(Member& parent);
  void toggle_subscription(Member& child);
  void trace_entitlements() const;
  bool run(Member& parent, const std::function<void()>& command);

  Fleet& fleet_;
  Dice& dice_;
  bool has_tiers_ = false;
  std::map<const Member*, Plan> plans_;
  std::map<const Member*, std::vector<Entitlement>> entitlements_;
};

}  // namespace packmule::test::related
