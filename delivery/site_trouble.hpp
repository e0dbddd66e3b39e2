#pragma once

#include "store/shelf.hpp"

namespace packmule {

/// What the last pass found wrong with the site as a whole, if it needs a person.
struct SiteTrouble {
  std::string stoppage;   ///< Why it could neither scan nor apply. Every link stands still.
  std::string shortfall;  ///< Why some of the application's data does not travel.

  bool operator==(const SiteTrouble&) const = default;
  static auto fields(auto& self) { return std::tie(self.stoppage, self.shortfall); }
};

SiteTrouble site_trouble(const StoreReader& store);
/// The peers are told when a stoppage begins or ends.
void note_site_trouble(Store& store, const SiteTrouble& trouble);

}  // namespace packmule
