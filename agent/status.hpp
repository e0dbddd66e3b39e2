#pragma once

#include "agent/site.hpp"
#include "delivery/standing.hpp"
#include "links/keys.hpp"
#include "links/new_columns.hpp"

namespace packmule {

struct LinkStatus {
  Link link;
  Standing standing;
  std::optional<uint64_t> conflicts;  ///< Unknown while the database cannot be read.
  std::optional<uint64_t> differing;  ///< How many rows the last `verify` found, once its answer has come.
  bool is_repaired = false;
  bool awaits_findings = false;
};

struct SiteStatus {
  std::string trouble;       ///< Of the site as a whole, at its last pass.
  bool is_restored = false;  ///< And no pass has met that yet.
  std::vector<LinkStatus> links;
  std::optional<uint64_t> log_held;
  std::vector<WaitingColumn> waiting_columns;
  std::vector<TableKeys> keys;  ///< Those that will run out first come first.
};

/// If the database cannot be read, it reports that and gives the rest.
SiteStatus status_of(Site& site);

/// "orders is at key 1048576, and 2^53 is over 100 years away at this rate"
std::string show_headroom(const TableKeys& keys);

}  // namespace packmule
