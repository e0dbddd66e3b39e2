// Foreign keys, on the end state of a child's batch. Their actions run here, as changes of the parent's own,
// but only on rows that are the child's: it may not reach through a cascade what it could not reach directly.
//
// Every row that an action hits goes to the conflict log. A child that wanted it gone would have said so, and
// a changed key arrives as a delete, so the action may be one that nobody meant.
#pragma once

#include <functional>
#include <set>

#include "apply/applier.hpp"

namespace packmule {

class References {
 public:
  using MayWrite = std::function<bool(const Table&, Row)>;

  References(const Bench& bench, MayWrite may_write) : bench_(bench), may_write_(std::move(may_write)) {}

  /// Runs the actions that broken references call for, or notes their offenders. Returns whether it wrote
  /// anything, which may have broken more.
  bool mend();
  /// The child's row that led to a write of this one, or else the row itself.
  std::string root_of(const Table& table, Row row) const;

 private:
  bool can_act(const BrokenReference& broken) const;
  void act(const BrokenReference& broken);
  void write(const Table& table, Row current, Row result, const std::string& root);

  const Bench& bench_;
  MayWrite may_write_;
  std::map<std::string, std::string> roots_;
  std::set<std::string> written_;  // In this round, so that other images of them are out of date.
};

}  // namespace packmule
