#pragma once

#include "publications/publication.hpp"

namespace packmule {

/// What publishing one table comes to.
struct Finding {
  uint64_t rows = 0;  ///< That its WHERE passes.
  bool key_blocks = false;
  std::string alteration;
  std::vector<std::string> narrow_columns;  ///< That key blocks need widened.
};

/// The fault of a table that cannot have the key blocks that it needs.
std::string no_key_blocks(const std::string& table, std::string_view cause);

/// Checks a publication against the database, which it does not change. Adds a line to `faults` for each
/// thing that is wrong, and gives tables and columns their exact names.
std::vector<Finding> review(Publication& publication, Database& database, std::vector<std::string>& faults);

}  // namespace packmule
