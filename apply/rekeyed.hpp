#pragma once

#include "apply/conforming.hpp"
#include "store/sorter.hpp"

namespace packmule {

/// A child's changes whose keys are spelled otherwise here. Two of its rows may be one of ours, as when it
/// changes only the case of a UUID. So these come after the rest of their batch, and one row at a time.
class Rekeyed {
 public:
  explicit Rekeyed(std::filesystem::path spill_folder) : spill_folder_(std::move(spill_folder)) {}

  /// Returns the other changes, and leaves `fittings` with only theirs.
  Changes set_aside(const Table& table, const Changes& changes, std::vector<Fitting>& fittings,
                    const Provenance& from);
  void take_all(const std::function<void(TableId, Changes&, const Provenance&)>& visit);

 private:
  std::filesystem::path spill_folder_;
  std::optional<Sorter> sorter_;
  std::map<TableId, Provenance> provenances_;
};

}  // namespace packmule
