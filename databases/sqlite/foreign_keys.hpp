// An apply writes with foreign keys off, because net changes come in no order that would satisfy them. The
// keys are checked on the end state instead, and only for the rows that the apply logged: an orphan that was
// there before is not the child's doing.
#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

/// Adds the references from and to this table that were broken by the log's entries after `start`.
void find_broken_references(Connection& connection, Capture& capture, const Shape& shape, int64_t start,
                            std::vector<BrokenReference>& broken);

}  // namespace packmule::sqlite
