#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "transports/carrier_settings.hpp"

namespace packmule::remote {

/// The mails that are still in a mailbox but need no second download, kept from pass to pass.
struct Ledger {
  /// What was saved for this mailbox. A record of another mailbox, or a damaged one, counts as empty.
  static Ledger load(CarrierMemory& memory, const std::string& mailbox);
  void save(CarrierMemory& memory) const;

  bool knows(const std::string& id) const { return passed_over.contains(id) || spent.contains(id); }
  /// Returns whether anything was forgotten.
  bool forget_all_but(const std::vector<std::string>& ids);

  std::string mailbox;
  /// Somebody else's, or put aside.
  std::set<std::string> passed_over;
  /// Collected and yet to be removed, each with its size. On a line that is always cut before the end of a
  /// visit, this is what keeps every pass from starting at the same mail.
  std::map<std::string, size_t> spent;
};

}  // namespace packmule::remote
