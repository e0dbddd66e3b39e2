// Sites upgrade one by one, so a column that one end lacks waits. Once both have it, each may have written to
// it. So the child sends its values as changes, and asks for every row, and the parent's rules decide as they
// do for any others.
#pragma once

#include "links/workplace.hpp"

namespace packmule {

struct WaitingColumn {
  std::string table;
  std::string column;
  bool is_here = false;  ///< Else only the parent has it.
};

std::vector<WaitingColumn> waiting_columns(const Workplace& place);
/// Returns whether any column has ceased to wait. A scan must come before this, and one after.
bool join_new_columns(const Workplace& place, LinkId parent);

}  // namespace packmule
