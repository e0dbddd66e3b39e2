#pragma once

#include "agent/site.hpp"
#include "delivery/opening.hpp"
#include "model/changes.hpp"

namespace packmule {

struct ChangeVisitor {
  std::function<void(BatchNumber, const Table&)> definition;
  /// The change has the table's columns.
  std::function<void(BatchNumber, const Table&, Change)> change;
};

/// Visits what a message's pieces hold. A piece can be read only if it starts its batch, and only as far as
/// its chunks are whole. Returns whether all could be read.
bool read_changes(Site& site, const Opened& opened, const ChangeVisitor& visitor);

}  // namespace packmule
