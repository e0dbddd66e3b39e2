#pragma once

#include "links/body_writer.hpp"

namespace packmule {

/// Turns one scan into a batch for the parent: every change to its tables that did not come from it.
class Upward {
 public:
  Upward(Press& press, LinkId parent, const Mappings& provided);

  void route(const NetRows& net);
  const StagedBody& finish();

 private:
  LinkId parent_;
  std::map<TableId, Mapping> by_our_id_;
  BodyWriter body_;
  TableId table_;
  std::vector<Owed> owed_;
};

}  // namespace packmule
