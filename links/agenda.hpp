#pragma once

#include <set>

#include "delivery/link.hpp"
#include "delivery/stream.hpp"
#include "links/workplace.hpp"
#include "publications/catalog.hpp"

namespace packmule {

/// What a scan finds of each link before it reads the log, and what follows from that.
struct Agenda {
  /// Breaks the links that the database shows to be broken.
  Agenda(const Workplace& place, Snapshot& snapshot, Catalog& catalog);

  /// Whether batches are due even if the log is empty.
  bool calls_for_batches() const { return !due.empty() || !openings.empty() || !rulings.empty() || survey; }
  bool answers_opening() const { return survey && begins_epoch(survey->id.number); }

  std::vector<Link> links;
  std::map<LinkId, BatchId> applied;    ///< As the snapshot shows it.
  bool has_applied = false;             ///< The folder does not know of all that yet.
  std::map<LinkId, Holdings> due;       ///< What is owed to children that hold something else.
  std::map<LinkId, Holdings> openings;  ///< The same, for children that get a new epoch.
  /// Those of the openings for which this scan cannot tell what the child is owed.
  std::set<LinkId> blind;
  std::vector<LinkId> rulings;  ///< Children whose answer was just applied, and whose recovery ends after
                                ///< this scan's changes.
  std::optional<Link> parent;
  bool is_parent_cut_off = false;     ///< What is made for it now will go in an answer.
  std::optional<BatchHeader> survey;  ///< From the parent, to be answered.
  bool suspects_restore = false;      ///< A link that was in use has broken.
  std::vector<Error> warnings;
};

}  // namespace packmule
