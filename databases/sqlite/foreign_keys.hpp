// An apply writes with foreign keys off, because net changes come in no order that would satisfy them. The
// keys are checked on the end state instead, and only for the rows that the apply logged: an orphan that was
// there before is not the child's doing.
#pragma once

#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// Words for a foreign key from or to this table that was broken by the log's entries after `start`.
std::optional<std::string> broken_foreign_key(Connection& connection, const Shape& shape, int64_t start);

}  // namespace packmule::sqlite
