#pragma once

#include "publications/membership.hpp"
#include "publications/routing.hpp"

namespace packmule {

/// Some children's way from what they hold to what they are owed.
struct Transition {
  const Shares* from = nullptr;
  const Shares* to = nullptr;
};

struct DifferenceVisitor {
  /// The rows that follow are of this share's table.
  std::function<void(size_t transition, const Share&)> start;
  /// An insert, a removal, or an update that has the columns which are new to the child.
  std::function<void(size_t transition, const Owed&, Row key)> row;
};

/// Reads each table that differs once, for all the transitions. A table that one no longer has at all is
/// passed over if it had every row, unless `lists_leaving_tables`. If it had only some, their removals are
/// the record of which were its own.
void each_difference(Catalog& catalog, View& view, const std::filesystem::path& spill_folder,
                     const std::vector<Transition>& transitions, bool lists_leaving_tables,
                     const DifferenceVisitor& visitor);

}  // namespace packmule
